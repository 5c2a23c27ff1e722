#pragma once

#include "schedule/program.hpp"

namespace tenon::core {

/// Runs the passes that suit a graph to these backends: folds it, decomposes the operators that
/// none of them claims, and gives it the first one's channel order.
[[nodiscard]] Result<Graph> prepare_graph(const Graph& graph, const Environment& environment);

}  // namespace tenon::core
