#include "passes/dead_nodes.hpp"

#include "passes/rewriter.hpp"

namespace tenon::core {

Result<Graph> remove_dead_nodes(const Graph& graph) {
  IndexedVector<NodeId, bool> is_live(graph.nodes.size());
  const auto mark = [&](ValueId value) {
    if (value && graph.values[value].producer) is_live[graph.values[value].producer] = true;
  };
  for (const GraphOutput& output : graph.outputs) mark(output.value);
  for (size_t i = graph.nodes.size(); i-- > 0;)
    if (is_live[NodeId(i)])
      for (const ValueId input : graph.nodes[NodeId(i)].inputs) mark(input);

  Rewriter rewriter(graph);
  for (const NodeId node : graph.nodes.ids())
    if (is_live[node]) TRY(rewriter.keep(graph.nodes[node]));
  return std::move(rewriter).finish();
}

}  // namespace tenon::core
