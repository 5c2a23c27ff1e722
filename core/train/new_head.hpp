#pragma once

#include "train/layers.hpp"

namespace tenon::core::train {

/// Gives the layer `classes` outputs, in place: its parameters get new shapes and lose their
/// contents, and the types of all that follows are inferred again. Gives the other values that
/// changed: results, and the constants that spell their shapes.
[[nodiscard]] Result<std::vector<ValueId>> resize_head(Graph& graph, const Layer& layer,
                                                       int64_t classes);

}  // namespace tenon::core::train
