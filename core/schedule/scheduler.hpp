#pragma once

#include "placement/placed_graph.hpp"

namespace tenon::core {

/// Optimises and places a graph with the context's scheduler. It fails only if the ordered
/// placement does, so measured times never decide whether a session can be created.
[[nodiscard]] Result<PlacedGraph> schedule(const Graph& source, const CompileContext& context,
                                           const Refusals& refusals);

}  // namespace tenon::core
