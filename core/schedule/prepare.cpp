#include "schedule/prepare.hpp"

#include "passes/decompose.hpp"
#include "passes/layout.hpp"

namespace tenon::core {
namespace {

Result<std::vector<NodeId>> claimed_by(const Graph& graph, const Backends& backends,
                                       const Refusals& refusals) {
  std::vector<NodeId> claimed;
  if (backends.size() == 0) return claimed;
  TRY_ASSIGN(const Placement placement,
             place(GraphView(graph), ShapeFlow(graph), backends, refusals));
  for (const NodeId id : graph.nodes.ids())
    if (placement.nodes[id].role == Role::kernel) claimed.push_back(id);
  return claimed;
}

// Decompositions give simpler operators, so this ends.
Result<Graph> simplify(const Graph& graph, const Environment& environment,
                       const Refusals& refusals) {
  TRY_ASSIGN(Graph folded,
             environment.unoptimized ? graph : fold_constants(graph, environment.evaluate));
  std::vector<NodeId> composites;
  for (const NodeId id : folded.nodes.ids())
    if (can_decompose(folded, id)) composites.push_back(id);
  if (composites.empty()) return folded;
  TRY_ASSIGN(const auto claimed, claimed_by(folded, environment.backends, refusals));
  std::erase_if(composites, [&](NodeId id) { return std::ranges::binary_search(claimed, id); });
  if (composites.empty()) return folded;
  TRY_ASSIGN(const Graph expanded, decompose(folded, composites));
  return simplify(expanded, environment, refusals);
}

}  // namespace

Result<Graph> prepare_graph(const Graph& graph, const Environment& environment,
                            const Refusals& refusals) {
  TRY_ASSIGN(Graph prepared, simplify(graph, environment, refusals));
  if (environment.unoptimized) return prepared;
  Backends earlier;
  for (const BackendContext* backend : environment.backends) {
    if (backend->channel_order() != TENON_CHANNELS_AS_IN_MODEL) {
      TRY_ASSIGN(const auto taken, claimed_by(prepared, earlier, refusals));
      TRY_ASSIGN(const Graph laid_out, choose_layout(prepared, backend->channel_order(), taken));
      TRY_ASSIGN(prepared, simplify(laid_out, environment, refusals));
    }
    earlier.push(backend);
  }
  return prepared;
}

}  // namespace tenon::core
