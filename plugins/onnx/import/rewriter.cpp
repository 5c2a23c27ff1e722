#include "import/rewriter.hpp"

#include <algorithm>

namespace tenon::onnx {

Draft::Draft(Builder builder, NewNode original, int64_t opset)
    : Formula(builder, original.name), node(std::move(original)), opset_(opset) {}

ValueId Draft::input(size_t index) const {
  return index < node.inputs.size() ? node.inputs[index] : ValueId();
}

void Draft::set_input(size_t index, ValueId value) {
  if (value && index >= node.inputs.size()) node.inputs.resize(index + 1);
  if (index < node.inputs.size()) node.inputs[index] = value;
}

std::optional<Attribute::Data> Draft::remove(std::string_view name) {
  const auto found = std::ranges::find(node.attributes, name, &Attribute::name);
  if (found == node.attributes.end()) return std::nullopt;
  Attribute::Data value = std::move(found->value);
  node.attributes.erase(found);
  return value;
}

void Draft::set(std::string name, Attribute::Data value) {
  remove(name);
  node.attributes.push_back({std::move(name), std::move(value)});
}

void Draft::replace(NewNode other) {
  other.name = std::move(node.name);
  other.outputs = std::move(node.outputs);
  node = std::move(other);
}

void Draft::give_last_output(ValueId value) {
  node.outputs.pop_back();
  later_outputs_.insert(later_outputs_.begin(), value);
}

Result<Values> Draft::finish() {
  TENON_TRY(status().context(node.op, " node '", node.name, "'"));
  TENON_TRY_ASSIGN(Values outputs, builder().add_node(node));
  outputs.insert(outputs.end(), later_outputs_.begin(), later_outputs_.end());
  return outputs;
}

void adapt(Draft& draft, Span<const Adapter> adapters) {
  const std::string op = draft.node.op;
  for (const Adapter& adapter : adapters)
    if (adapter.op == op && draft.opset() < adapter.before_opset) adapter.adapt(draft);
}

}  // namespace tenon::onnx
