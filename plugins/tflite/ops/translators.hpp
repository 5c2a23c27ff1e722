// How operators are translated: a table of rules for each family.
#pragma once

#include <functional>

#include "import/op_context.hpp"

namespace tenon::tflite {

using format::Builtin;

/// Unsupported, if the operator cannot be expressed with these options.
using TranslateFn = std::function<Translation(OpContext&)>;

struct OpTranslator {
  Builtin code;
  TranslateFn translate;
  std::string_view custom_name{};  ///< For Builtin::CUSTOM.
};
using Translators = std::vector<OpTranslator>;

/// For an operator that ONNX has too, with the same inputs.
inline TranslateFn same_as(const char* name) {
  return [name](OpContext& op) -> Translation { return NewNode{name, op.inputs()}; };
}

/// For a translation that several operators share, and that takes a parameter to tell them apart.
template <class Parameter>
TranslateFn with(Translation (*translate)(OpContext&, Parameter), Parameter parameter) {
  return [=](OpContext& op) { return translate(op, parameter); };
}

/// Applies a rule to an operator that has complex operands.
Translation translate_complex(OpContext& op, const OpTranslator& translator);

Translators complex_translators();
Translators conversion_translators();
Translators convolution_translators();
Translators detection_translators();
Translators elementwise_translators();
Translators gather_translators();
Translators image_translators();
Translators lstm_translators();
Translators matmul_translators();
Translators normalization_translators();
Translators pooling_translators();
Translators reduction_translators();
Translators resize_translators();
Translators rnn_translators();
Translators scatter_translators();
Translators shape_translators();
Translators slicing_translators();
/// These alone take operators that lack inputs or outputs, and pass complex tensors on whole.
Translators control_translators();

}  // namespace tenon::tflite
