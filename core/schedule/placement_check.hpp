#pragma once

#include "schedule/placement.hpp"

namespace tenon::core {

/// Fails if any node is unplaced or, under `strict`, fell back. The message lists every such
/// operator with the backends' reasons.
[[nodiscard]] Result<> check_placement(const Graph& graph, const ShapeFlow& flow,
                                       const Placement& placement, const Backends& backends,
                                       bool strict);

}  // namespace tenon::core
