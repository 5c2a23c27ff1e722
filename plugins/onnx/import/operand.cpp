#include "import/operand.hpp"

#include "import/axes.hpp"

namespace tenon::onnx {

Result<Values> as_tensors(Span<const Operand> operands) {
  Values values;
  for (const Operand& operand : operands) {
    const auto* value = std::get_if<ValueId>(&operand);
    if (!value) return unsupported("a sequence is not supported here");
    if (!*value) return invalid("a value that it needs is left out");
    values.push_back(*value);
  }
  return values;
}

ValueId stacked(Formula& formula, const Operand& sequence) {
  if (const auto* items = std::get_if<Items>(&sequence)) {
    if (items->continued) formula.fail(hidden_items());
    if (items->values.empty()) formula.fail(invalid("the sequence is empty"));
    return stack(formula, items->values);
  }
  const auto* pieces = std::get_if<Pieces>(&sequence);
  if (pieces && !pieces->starts && pieces->axis == 0) return pieces->whole;
  formula.fail(unsupported("the sequence's length is not known when the model is loaded"));
  return {};
}

Pieces extended(Formula& formula, const Operand& sequence, ValueId layers) {
  const auto* items = std::get_if<Items>(&sequence);
  if (items && items->values.empty() && !items->continued) return {layers};
  return {formula.join({stacked(formula, sequence), layers})};
}

Error hidden_items() {
  return unsupported("a loop's body may only append to a sequence that the loop carries");
}

}  // namespace tenon::onnx
