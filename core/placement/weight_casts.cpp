#include "placement/weight_casts.hpp"

#include <algorithm>

#include "passes/matching.hpp"
#include "passes/quantized_constants.hpp"
#include "passes/widen_floats.hpp"

namespace tenon::core {
namespace {

// The node's 16-bit constant, or null. Smaller ones save less than their Casts would cost.
const Constant* cast_weights(const Graph& graph, const Node& node) {
  constexpr int64_t least_count = 16'384;
  if (!is_widening_cast(graph, node)) return nullptr;
  const Value& value = graph.values[node.inputs[0]];
  const bool is_large = value.data && element_count(value.type.dims).value_or(0) >= least_count;
  return is_large ? &*value.data : nullptr;
}

}  // namespace

Evaluator keeping_weight_casts(Evaluator evaluate, Fingerprints folded) {
  return [evaluate = std::move(evaluate), folded = std::move(folded)](
             const Graph& graph, NodeId id) -> Result<std::vector<Constant>> {
    const Constant* weights = cast_weights(graph, graph.nodes[id]);
    if (weights && !folded.contains(weights->fingerprint))
      return fail(TENON_UNSUPPORTED, "the Cast is left to the layer's kernel");
    return evaluate(graph, id);
  };
}

Fingerprints unfused_weight_casts(const Graph& graph, const Placement& placement) {
  std::set<NodeId> fused;
  for (const std::vector<NodeId>& group : placement.claims) {
    for (const NodeId id : group) {
      const Node& layer = graph.nodes[id];
      if (!is_weight_input(layer.op, 1)) continue;
      const NodeId producer = graph.values[layer.inputs[1]].producer;
      if (std::ranges::binary_search(group, producer)) fused.insert(producer);
    }
  }
  Fingerprints unfused;
  for (const NodeId id : graph.nodes.ids())
    if (const Constant* weights = cast_weights(graph, graph.nodes[id]);
        weights && !fused.contains(id))
      unfused.insert(weights->fingerprint);
  return unfused;
}

bool has_widening_casts(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [&](const Node& node) {
    return is_widening_cast(graph, node) && !producer_of(graph, node.inputs[0], "TensorScatter");
  });
}

}  // namespace tenon::core
