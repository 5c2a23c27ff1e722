#include "schedule/prepare.hpp"

#include "passes/batched_transposes.hpp"
#include "passes/decompose.hpp"
#include "passes/layout.hpp"
#include "passes/qdq.hpp"
#include "passes/recognize.hpp"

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
Result<Graph> simplify(const Graph& graph, const Environment& environment, const Refusals& refusals,
                       DequantizedWeights weights = DequantizedWeights::read_constant) {
  TRY_ASSIGN(Graph folded,
             environment.unoptimized ? graph : fold_all(graph, environment.evaluate, weights));
  std::vector<NodeId> composites;
  for (const NodeId id : folded.nodes.ids())
    if (can_decompose(folded, id)) composites.push_back(id);
  if (composites.empty()) return folded;
  TRY_ASSIGN(const auto claimed, claimed_by(folded, environment.backends, refusals));
  std::erase_if(composites, [&](NodeId id) { return std::ranges::binary_search(claimed, id); });
  if (composites.empty()) return folded;
  TRY_ASSIGN(const Graph expanded, decompose(folded, composites));
  return simplify(expanded, environment, refusals, weights);
}

// A backend that lacks these operators may well run their formulas, so the first one decides.
Result<Graph> recognize(Graph graph, const Environment& environment, const Refusals& refusals) {
  if (environment.unoptimized) return graph;
  TRY_ASSIGN(std::optional<Graph> whole, recognize_formulas(graph));
  if (!whole) return graph;
  Backends first;
  first.push(environment.backends[BackendId(0)]);
  TRY_ASSIGN(const auto claimed, claimed_by(*whole, first, refusals));
  for (const NodeId id : whole->nodes.ids())
    if (is_recognizable(whole->nodes[id].op) && !std::ranges::binary_search(claimed, id))
      return graph;
  return std::move(*whole);
}

Result<Graph> lay_out(Graph graph, const Environment& environment, const Refusals& refusals) {
  if (environment.unoptimized) return graph;
  TRY_ASSIGN(graph, merge_batched_transposes(graph));
  Backends earlier;
  for (const BackendContext* backend : environment.backends) {
    if (backend->channel_order() != TENON_CHANNELS_AS_IN_MODEL) {
      TRY_ASSIGN(const auto taken, claimed_by(graph, earlier, refusals));
      TRY_ASSIGN(const Graph laid_out, choose_layout(graph, backend->channel_order(), taken));
      TRY_ASSIGN(graph, simplify(laid_out, environment, refusals));
    }
    earlier.push(backend);
  }
  return graph;
}

// This comes last, since a backend may take a quantised node in its own channel order only.
Result<Graph> dequantize_declined(Graph graph, const Environment& environment,
                                  const Refusals& refusals) {
  std::vector<NodeId> nodes;
  for (const NodeId id : graph.nodes.ids())
    if (can_dequantize(graph, id)) nodes.push_back(id);
  if (nodes.empty()) return graph;
  TRY_ASSIGN(const Placement placement,
             place(GraphView(graph), ShapeFlow(graph), environment.backends, refusals));
  std::erase_if(nodes, [&](NodeId id) {
    return placement.nodes[id].role != Role::unplaced || placement.nodes[id].declines.empty();
  });
  if (nodes.empty()) return graph;
  TRY_ASSIGN(const Graph expanded, decompose(graph, nodes));
  return simplify(expanded, environment, refusals, DequantizedWeights::stay);
}

}  // namespace

Result<Graph> prepare_graph(const Graph& graph, const Environment& environment,
                            const Refusals& refusals) {
  TRY_ASSIGN(Graph simplified, simplify(graph, environment, refusals));
  TRY_ASSIGN(Graph recognized, recognize(std::move(simplified), environment, refusals));
  TRY_ASSIGN(Graph laid_out, lay_out(std::move(recognized), environment, refusals));
  return dequantize_declined(std::move(laid_out), environment, refusals);
}

}  // namespace tenon::core
