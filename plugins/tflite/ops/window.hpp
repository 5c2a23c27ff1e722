// Helpers shared by convolution and pooling.
#pragma once

#include "ops/translators.hpp"

namespace tenon::tflite {

struct Window {
  format::Padding padding;
  Dims strides;
  Dims dilations = Dims(strides.size(), 1);
};

/// Makes a node of one of tenon's NHWC operators, such as ConvChannelsLast.
inline NewNode windowed_node(const char* name, Values inputs, const Window& window,
                             Attributes attributes) {
  attributes.push_back({"strides", window.strides});
  attributes.push_back({"dilations", window.dilations});
  return in_tenon_domain(name, std::move(inputs), std::move(attributes));
}

inline Attribute auto_pad(format::Padding padding) {
  return {"auto_pad", padding == format::Padding::SAME ? "SAME_UPPER" : "VALID"};
}

/// MediaPipe's custom options are raw C structs, in which SAME padding is 1 instead of 0.
template <class Options>
Result<Options> struct_options(const OpContext& op) {
  Options options{};
  if (op.custom_options().size() < sizeof options) return invalid("its options are too short");
  std::memcpy(&options, op.custom_options().data(), sizeof options);
  return options;
}
inline format::Padding struct_padding(int32_t number) {
  return number == 1 ? format::Padding::SAME : format::Padding::VALID;
}

}  // namespace tenon::tflite
