#pragma once

#include "schedule/program.hpp"

namespace tenon::core {

/// Runs the passes that suit a graph to these backends: folds it, decomposes the operators that
/// none of them claims, and gives each node the channel order of the backend whose turn it is.
[[nodiscard]] Result<Graph> prepare_graph(const Graph& graph, const Environment& environment,
                                          const Refusals& refusals);

}  // namespace tenon::core
