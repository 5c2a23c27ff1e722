#pragma once

#include "placement/placement.hpp"

namespace tenon::core {

/// Whether the graph or a subgraph has an operator that its importer could not translate, or an
/// unknown one without output types, which no backend can be offered.
bool has_unsupported_op(const Graph& graph);

/// Fails if any node is unplaced or, under `strict`, fell back. The message lists every such
/// operator with the backends' reasons.
[[nodiscard]] Result<> check_placement(const Graph& graph, const ShapeFlow& flow,
                                       const Placement& placement, const Backends& backends,
                                       bool strict);

}  // namespace tenon::core
