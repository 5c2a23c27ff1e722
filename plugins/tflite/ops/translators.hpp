// How operators are translated: a table of rules for each family.
#pragma once

#include <functional>

#include "import/op_context.hpp"

namespace tenon::tflite {

using format::Builtin;

/// Unsupported, if the operator cannot be expressed with these options.
using Translator = std::function<Translation(Operation&)>;

struct Rule {
  Builtin code;
  Translator translate;
  std::string_view custom_name{};  ///< For Builtin::CUSTOM.
};
using Rules = std::vector<Rule>;

/// For an operator that ONNX has too, with the same inputs.
inline Translator same_as(const char* name) {
  return [name](Operation& op) -> Translation { return NewNode{name, op.inputs()}; };
}

/// For a translation that several operators share, and that takes a parameter to tell them apart.
template <class Parameter>
Translator with(Translation (*translate)(Operation&, Parameter), Parameter parameter) {
  return [=](Operation& op) { return translate(op, parameter); };
}

/// Applies a rule to an operator that has complex operands.
Translation translate_complex(Operation& op, const Rule& rule);

Rules complex_rules();
Rules conversion_rules();
Rules convolution_rules();
Rules detection_rules();
Rules elementwise_rules();
Rules gathering_rules();
Rules image_rules();
Rules lstm_rules();
Rules matrix_rules();
Rules normalization_rules();
Rules pooling_rules();
Rules reduction_rules();
Rules resize_rules();
Rules rnn_rules();
Rules scattering_rules();
Rules shape_rules();
Rules slicing_rules();
/// These alone take operators that lack inputs or outputs, and pass complex tensors on whole.
Rules control_rules();

}  // namespace tenon::tflite
