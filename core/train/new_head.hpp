#pragma once

#include "train/layers.hpp"

namespace tenon::core::train {

/// Resizes a classifier head to `classes` outputs, in place. Its parameters get new shapes and lose
/// their contents, and shape inference runs again. Returns the other values that changed: node
/// outputs, and the shape constants of Reshapes.
[[nodiscard]] Result<std::vector<ValueId>> resize_head(Graph& graph, const Layer& layer,
                                                       int64_t classes);

}  // namespace tenon::core::train
