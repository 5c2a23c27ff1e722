// The rewrites of a forward graph that only training needs.
#pragma once

#include "train/gradients/paths.hpp"

namespace tenon::core::train {

/// Has each BatchNormalization use its stored statistics, and leave them as they are.
[[nodiscard]] Result<Graph> freeze_statistics(const Graph& graph);

/// Merges and swaps pairs of nodes in a channels-last graph, so that the backward pass needs fewer
/// or smaller activations. The results stay the same.
[[nodiscard]] Result<Graph> reduce_saved_activations(const Graph& graph,
                                                     const ValueSet& requires_grad);

/// Numbers the nodes whose names are taken.
Graph with_unique_names(Graph graph);

}  // namespace tenon::core::train
