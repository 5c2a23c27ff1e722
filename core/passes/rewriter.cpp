#include "passes/rewriter.hpp"

#include "ops/infer_node.hpp"

namespace tenon::core {

Rewriter::Rewriter(const Graph& old, std::span<const TensorType> input_types)
    : old_(&old), builder_(infer_node), map_(old.values.size()) {
  for (size_t i = 0; i < old.inputs.size(); ++i) {
    const GraphInput& input = old.inputs[i];
    const Value& value = old.values[input.value];
    map_[input.value] =
        builder_.add_argument(value.name, input_types.empty() ? value.type : input_types[i], input);
  }
}

ValueId Rewriter::mapped(ValueId old) {
  if (!old) return {};
  // A constant passed the builder's checks once, so adding it again cannot fail.
  if (const Value& value = old_->values[old]; !map_[old] && value.kind == ValueKind::constant)
    map_[old] = builder_.add_constant(value.name, value.type, *value.data).value();
  return map_[old];
}

Node Rewriter::with_mapped_inputs(Node node) {
  for (ValueId& input : node.inputs) input = mapped(input);
  return node;
}

Result<> Rewriter::keep(const Node& node) {
  TRY_ASSIGN(const auto outputs, emit(with_mapped_inputs(node)));
  for (size_t i = 0; i < outputs.size(); ++i)
    if (outputs[i]) replace(node.outputs[i], outputs[i]);
  return {};
}

Result<Graph> Rewriter::finish() && {
  for (const GraphOutput& output : old_->outputs)
    TRY(builder_.add_output(mapped(output.value), output.name));
  return std::move(builder_).finish();
}

}  // namespace tenon::core
