#include "schedule/prepare.hpp"

#include "passes/decompose.hpp"
#include "passes/layout.hpp"

namespace tenon::core {
namespace {

Result<std::vector<NodeId>> unclaimed_composites(const Graph& graph, const Backends& backends) {
  std::vector<NodeId> nodes;
  for (const NodeId id : graph.nodes.ids())
    if (can_decompose(graph, id)) nodes.push_back(id);
  if (nodes.empty()) return nodes;
  TRY_ASSIGN(const Placement placement, place(GraphView(graph), ShapeFlow(graph), backends, {}));
  std::erase_if(nodes, [&](NodeId id) { return placement.nodes[id].role == Role::kernel; });
  return nodes;
}

// Decompositions give simpler operators, so this ends.
Result<Graph> simplify(const Graph& graph, const Environment& environment) {
  TRY_ASSIGN(Graph folded, fold_constants(graph, environment.evaluate));
  TRY_ASSIGN(const auto composites, unclaimed_composites(folded, environment.backends));
  if (composites.empty()) return folded;
  TRY_ASSIGN(const Graph expanded, decompose(folded, composites));
  return simplify(expanded, environment);
}

}  // namespace

Result<Graph> prepare_graph(const Graph& graph, const Environment& environment) {
  TRY_ASSIGN(Graph simple, simplify(graph, environment));
  const tenon_channel_order order = environment.backends[BackendId(0)]->channel_order();
  if (order == TENON_CHANNELS_AS_IN_MODEL) return simple;
  TRY_ASSIGN(const Graph laid_out, choose_layout(simple, order));
  return simplify(laid_out, environment);
}

}  // namespace tenon::core
