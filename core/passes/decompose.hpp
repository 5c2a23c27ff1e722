#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

bool can_decompose(const Graph& graph, NodeId node);

/// Replaces each of `nodes`, which are sorted and can be decomposed, by simpler ones.
[[nodiscard]] Result<Graph> decompose(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace tenon::core
