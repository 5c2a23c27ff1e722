#pragma once

#include "placement/placed_graph.hpp"

namespace tenon::core {

/// Prepares and places a graph with the context's scheduler. It fails where the ordered
/// placement does, so whether a session can be made never depends on measured times.
[[nodiscard]] Result<PlacedGraph> schedule(Graph source, const CompileContext& context,
                                           const Refusals& refusals);

}  // namespace tenon::core
