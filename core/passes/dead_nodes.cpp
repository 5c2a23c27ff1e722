#include "passes/dead_nodes.hpp"

namespace tenon::core {

Result<Graph> remove_dead_nodes(Graph graph) {
  IndexedVector<NodeId, bool> is_live(graph.nodes.size());
  const auto mark = [&](ValueId value) {
    if (value && graph.values[value].producer) is_live[graph.values[value].producer] = true;
  };
  for (const GraphOutput& output : graph.outputs) mark(output.value);
  for (size_t i = graph.nodes.size(); i-- > 0;)
    if (is_live[NodeId(i)])
      for (const ValueId input : graph.nodes[NodeId(i)].inputs) mark(input);

  // What is left moves to a new graph, and is numbered in order of first use.
  Graph live{.inputs = std::move(graph.inputs), .outputs = std::move(graph.outputs)};
  IndexedVector<ValueId, ValueId> moved(graph.values.size());
  const auto renumber = [&](ValueId& id) {
    if (!id) return;
    if (!moved[id]) moved[id] = live.values.push(std::move(graph.values[id]));
    id = moved[id];
  };
  for (GraphInput& input : live.inputs) renumber(input.value);
  for (const NodeId id : graph.nodes.ids()) {
    if (!is_live[id]) continue;
    Node& node = graph.nodes[id];
    for (ValueId& input : node.inputs) renumber(input);
    for (ValueId& output : node.outputs) {
      renumber(output);
      if (output) live.values[output].producer = NodeId(live.nodes.size());
    }
    live.nodes.push(std::move(node));
  }
  for (GraphOutput& output : live.outputs) renumber(output.value);
  return live;
}

}  // namespace tenon::core
