#include "import/operand.hpp"

#include "import/axes.hpp"

namespace tenon::onnx {

Result<Values> as_tensors(Span<const Operand> operands) {
  Values values;
  for (const Operand& operand : operands) {
    const auto* value = std::get_if<ValueId>(&operand);
    if (!value) return unsupported("a sequence is not supported here");
    if (!*value) return invalid("a required input is omitted");
    values.push_back(*value);
  }
  return values;
}

ValueId stacked(Emitter& emitter, const Operand& sequence) {
  if (const auto* items = std::get_if<TensorList>(&sequence)) {
    if (items->appends_to) emitter.fail(append_only_error());
    if (items->values.empty()) emitter.fail(invalid("the sequence is empty"));
    return stack(emitter, items->values);
  }
  const auto* pieces = std::get_if<SplitTensor>(&sequence);
  if (pieces && !pieces->starts && pieces->axis == 0) return pieces->whole;
  emitter.fail(unsupported("the sequence's length is not known when the model is loaded"));
  return {};
}

SplitTensor extended(Emitter& emitter, const Operand& sequence, ValueId layers) {
  const auto* items = std::get_if<TensorList>(&sequence);
  if (items && items->values.empty() && !items->appends_to) return {layers};
  return {emitter.join({stacked(emitter, sequence), layers})};
}

Error append_only_error() {
  return unsupported("a loop's body may only append to a sequence that the loop carries");
}

}  // namespace tenon::onnx
