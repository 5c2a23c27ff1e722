#pragma once

#include <functional>

#include "ir/graph.hpp"

namespace tenon::core {

/// Whether a part of a formula, which may be its last node, may vanish into that last node.
using MergeTest = std::function<bool(NodeId part, NodeId last)>;

/// Replaces the float32 formulas in which exporters spell out Gelu and LayerNormalization by those
/// operators. Gives nothing if there are none.
[[nodiscard]] Result<std::optional<Graph>> fuse_operators(const Graph& graph,
                                                          const MergeTest& may_merge = {});

/// Whether fuse_operators makes nodes of this operator.
bool is_fusion_target(const Operator& op);

}  // namespace tenon::core
