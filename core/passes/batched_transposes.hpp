#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Replaces Reshape -> Transpose -> Reshape by one Transpose, where the Reshapes only merge the
/// leading axes and split them again. PyTorch exports attention this way, and other passes and
/// backends can optimise a single Transpose.
[[nodiscard]] Result<Graph> merge_batched_transposes(Graph graph);

}  // namespace tenon::core
