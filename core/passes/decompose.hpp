#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Whether the node's schema has a decomposition, and its operands' types are known.
bool can_decompose(const Graph& graph, NodeId node);
/// Whether the node has quantised operands, and could run in float32 between Casts instead.
bool can_dequantize(const Graph& graph, NodeId id);

/// Replaces each of `nodes` by simpler nodes. They must be sorted, and each must pass one of the
/// tests above. A node with quantised operands becomes the same operator on float32 between Casts,
/// unless it decomposes into a single node, which then keeps the quantised types.
[[nodiscard]] Result<Graph> decompose(const Graph& graph, std::span<const NodeId> nodes);

}  // namespace tenon::core
