#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Finds the nodes that compute shapes, which are evaluated once per plan instead of once per run.
struct ShapeFlow {
  explicit ShapeFlow(const Graph& graph);

  /// Nodes that the core evaluates while planning, and never offers to a backend.
  IndexedVector<NodeId, bool> is_resolved;
  /// Nodes whose output shapes depend on a kernel's result. Cutting into stages leaves none.
  IndexedVector<NodeId, bool> depends_on_data;
  /// For each graph input, whether shape inference depends on its contents.
  std::vector<bool> input_decides_shapes;
};

}  // namespace tenon::core
