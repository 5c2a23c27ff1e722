#include "shapes/shape_flow.hpp"

#include <algorithm>

#include "ops/catalog.hpp"

namespace tenon::core {
namespace {

// Marks the values that can be computed from constants, shapes and graph inputs before a run.
IndexedVector<ValueId, bool> known_when_planning(const Graph& graph) {
  IndexedVector<ValueId, bool> known(graph.values.size());
  for (const ValueId id : graph.values.ids())
    known[id] = graph.values[id].kind != ValueKind::result;
  for (const Node& node : graph.nodes) {
    const bool follows = kind_of(node.op) == OpKind::shape_query ||
                         (is_foldable(node.op) && std::ranges::all_of(node.inputs, [&](ValueId id) {
                            return !id || known[id];
                          }));
    for (const ValueId output : node.outputs)
      if (output) known[output] = follows;
  }
  return known;
}

}  // namespace

ShapeFlow::ShapeFlow(const Graph& graph)
    : is_resolved(graph.nodes.size()), depends_on_data(graph.nodes.size()) {
  const IndexedVector<ValueId, bool> known = known_when_planning(graph);
  IndexedVector<ValueId, bool> needed(graph.values.size());
  for (size_t i = graph.nodes.size(); i-- > 0;) {
    const NodeId id(i);
    const Node& node = graph.nodes[id];
    const bool is_query = kind_of(node.op) == OpKind::shape_query;
    is_resolved[id] = is_query || std::ranges::any_of(node.outputs, [&](ValueId output) {
                        return output && needed[output];
                      });
    if (is_query) continue;
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const ValueId input = node.inputs[port];
      if (!input || !(is_resolved[id] || decides_shape(node.op, port))) continue;
      needed[input] = known[input];
      if (!known[input]) depends_on_data[id] = true;
    }
  }
  for (const GraphInput& input : graph.inputs) input_decides_shapes.push_back(needed[input.value]);
}

}  // namespace tenon::core
