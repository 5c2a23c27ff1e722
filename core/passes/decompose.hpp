#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Whether the node's operator is a composite of simpler ones.
bool can_decompose(const Graph& graph, NodeId node);
/// Whether the node has quantised operands, which Casts around it can take over.
bool can_dequantize(const Graph& graph, NodeId id);

/// Replaces each of `nodes`, which are sorted and pass one of the tests above, by simpler ones.
/// One with quantised operands becomes the same operator on float32, between Casts, unless it is a
/// composite of a single operator.
[[nodiscard]] Result<Graph> decompose(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace tenon::core
