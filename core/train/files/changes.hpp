#pragma once

#include "ir/graph.hpp"

namespace tenon::core::train {

/// The changes as an exporter takes them: contents have the element types that they have in
/// `graph`, and results have none. What has no name is left out, since the file does not hold it.
[[nodiscard]] Result<std::vector<Value>> to_stored_types(const Graph& graph,
                                                         std::span<const Value> changes);

}  // namespace tenon::core::train
