#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Which parts of a graph decide shapes. They are worked out once per plan, not once per run.
struct ShapeFlow {
  explicit ShapeFlow(const Graph& graph);

  /// Nodes that the core evaluates while planning, and never places.
  IndexedVector<NodeId, bool> is_resolved;
  /// Nodes whose output shapes would be known only while running. A stage has none.
  IndexedVector<NodeId, bool> depends_on_data;
  /// The graph inputs, by position, whose contents a shape rule reads.
  std::vector<bool> input_decides_shapes;
};

}  // namespace tenon::core
