#include "ir/graph.hpp"

namespace tenon::core {

Uses::Uses(const Graph& graph) : consumers(graph.values.size()), is_output(graph.values.size()) {
  for (const NodeId node : graph.nodes.ids())
    for (const ValueId input : graph.nodes[node].inputs)
      if (input) consumers[input].push_back(node);
  for (const GraphOutput& output : graph.outputs) is_output[output.value] = true;
}

}  // namespace tenon::core
