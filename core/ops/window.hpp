// Shape inference for sliding windows: the kernel_shape, strides, dilations and pads of
// convolutions and pools.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

enum class Channels { first, last };

/// A shape split into batch, channels and spatial dimensions.
struct Image {
  [[nodiscard]] static Result<Image> of(const Dims& dims, Channels order);
  Dims dims(Channels order) const;

  int64_t batch;
  int64_t channels;
  Dims spatial;
};

/// `own`, plus auto_pad, dilations, pads and strides.
constexpr AttributeList window_attributes(AttributeList own) {
  own.push_back(
      attribute::with_default("auto_pad", "NOTSET", "NOTSET VALID SAME_UPPER SAME_LOWER"));
  for (const char* name : {"dilations", "pads", "strides"})
    own.push_back(attribute::optional(name, TENON_ATTRIBUTE_INTS));
  return own;
}

// These check and canonicalize the window attributes, and return the output's spatial dimensions.
[[nodiscard]] Result<Dims> conv_output_dims(InferenceContext& node, const Dims& spatial,
                                            const Dims& kernel);
[[nodiscard]] Result<Dims> pool_output_dims(InferenceContext& node, const Dims& spatial);
[[nodiscard]] Result<Dims> conv_transpose_output_dims(InferenceContext& node, const Dims& spatial,
                                                      const Dims& kernel);

}  // namespace tenon::core::ops
