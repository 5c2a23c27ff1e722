#include "passes/rewriter.hpp"

#include <algorithm>

#include "ops/infer_node.hpp"

namespace tenon::core {

Rewriter::Rewriter(const Graph& old, std::span<const TensorType> input_types)
    : old_(&old), infers_all_(!input_types.empty()), builder_(infer_node), map_(old.values.size()) {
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

// Whether this is a node of the old graph, for which inference would find the same as before.
bool Rewriter::is_unaffected(const Node& node) {
  const NodeId id =
      node.outputs.empty() || !node.outputs[0] ? NodeId() : old_->values[node.outputs[0]].producer;
  if (infers_all_ || !id || &old_->nodes[id] != &node) return false;
  return std::ranges::all_of(node.inputs, [&](ValueId input) {
    if (!input) return true;
    const ValueId replacement = mapped(input);
    if (!replacement) return false;
    const Value& before = old_->values[input];
    const Value& after = builder_.graph().values[replacement];
    return before.type == after.type && before.data.has_value() == after.data.has_value() &&
           (!before.data ||
            (before.kind == after.kind && before.data->fingerprint == after.data->fingerprint));
  });
}

Result<> Rewriter::keep(const Node& node) {
  TRY_ASSIGN(const auto outputs, is_unaffected(node)
                                     ? builder_.add_inferred_copy(with_mapped_inputs(node), *old_)
                                     : emit(with_mapped_inputs(node)));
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
