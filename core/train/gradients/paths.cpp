#include "train/gradients/paths.hpp"

#include <algorithm>

#include "ops/catalog.hpp"

namespace tenon::core::train {
namespace {

// Whether the operator's derivative is zero almost everywhere.
bool has_zero_gradient(const Node& node) {
  const OpKind kind = kind_of(node.op);
  return kind == OpKind::shape_query || kind == OpKind::random ||
         is_one_of(node,
                   {"ArgMax", "ArgMin", "Ceil", "EyeLike", "Floor", "Hardmax", "Round", "Sign"});
}

bool is_plain_integer(const TensorType& type) {
  return !type.quantization && type.element != TENON_UNDEFINED &&
         !elements::floats.contains(type.element);
}

bool has_any(const ValueSet& set, const std::vector<ValueId>& values) {
  return std::ranges::any_of(values, [&](ValueId id) { return id && set[id]; });
}

}  // namespace

ValueSet values_requiring_grad(const Graph& graph, std::span<const ValueId> parameters) {
  ValueSet requires_grad(graph.values.size());
  for (const ValueId parameter : parameters) requires_grad[parameter] = true;
  for (const Node& node : graph.nodes) {
    if (!has_any(requires_grad, node.inputs) || has_zero_gradient(node)) continue;
    // Quantised integers keep requires_grad, so that they cause an error rather than a wrong
    // gradient.
    const bool integers_stand_for_reals =
        is_one_of(node, {"BitCast", "DynamicQuantizeLinear", "QuantizeLinear", "Reinterpret"}) ||
        std::ranges::any_of(node.inputs, [&](ValueId id) {
          return id && requires_grad[id] && is_plain_integer(graph.values[id].type);
        });
    for (const ValueId output : node.outputs) {
      if (!output) continue;
      const TensorType& type = graph.values[output].type;
      requires_grad[output] =
          !is_plain_integer(type) || (integers_stand_for_reals && type.element != TENON_BOOL);
    }
  }
  return requires_grad;
}

std::vector<NodeId> nodes_to_differentiate(const Graph& graph, const ValueSet& requires_grad) {
  ValueSet has_gradient(graph.values.size());
  for (const GraphOutput& output : graph.outputs)
    has_gradient[output.value] = requires_grad[output.value];
  std::vector<NodeId> nodes;
  for (size_t i = graph.nodes.size(); i-- > 0;) {
    const Node& node = graph.nodes[NodeId(i)];
    if (!has_any(has_gradient, node.outputs)) continue;
    nodes.emplace_back(i);
    for (const ValueId input : node.inputs)
      if (input && requires_grad[input]) has_gradient[input] = true;
  }
  std::ranges::reverse(nodes);
  return nodes;
}

}  // namespace tenon::core::train
