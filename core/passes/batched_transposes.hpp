#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Replaces "merge the leading axes, transpose the others, part the leading axes again" by one
/// Transpose, which other passes and backends can see through. PyTorch exports attention so.
[[nodiscard]] Result<Graph> merge_batched_transposes(const Graph& graph);

}  // namespace tenon::core
