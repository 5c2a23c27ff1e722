#pragma once

#include "ir/graph.hpp"

namespace tenon::core::train {

/// Prepares changed values for an exporter. Constants are converted to their element types in
/// `graph`, and node outputs lose their data. Unnamed values are dropped, because they are not in
/// the file.
[[nodiscard]] Result<std::vector<Value>> to_stored_types(const Graph& graph,
                                                         std::span<const Value> changes);

}  // namespace tenon::core::train
