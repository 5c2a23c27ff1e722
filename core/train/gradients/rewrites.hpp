// Forward-graph rewrites that only training needs.
#pragma once

#include "train/gradients/paths.hpp"

namespace tenon::core::train {

/// Puts every BatchNormalization in inference mode: it uses its running statistics unchanged.
[[nodiscard]] Result<Graph> freeze_statistics(const Graph& graph);

/// Fuses and swaps pairs of nodes in a channels-last graph, so that the backward pass saves fewer
/// or smaller activations. The results stay the same.
[[nodiscard]] Result<Graph> reduce_saved_activations(const Graph& graph,
                                                     const ValueSet& requires_grad);

/// Appends a number to each duplicate node name.
Graph with_unique_names(Graph graph);

}  // namespace tenon::core::train
