#pragma once

#include "placement/compile_context.hpp"

namespace tenon::core {

using Prefer = std::function<Preference(const Node&)>;

Preferences preferences_of(const Graph& graph, const Prefer& prefer);

/// Runs the passes that suit a graph to these backends and preferences: folds it, decomposes the
/// operators that no backend claims, and gives each node the channel order of the backend whose
/// turn it is.
[[nodiscard]] Result<Graph> prepare_graph(const Graph& graph, const CompileContext& context,
                                          const Refusals& refusals, const Prefer& prefer);

}  // namespace tenon::core
