// Operator fusion for all backends: rebuilds activations and normalisations from the primitive
// nodes that exporters emit. To add a fusion, write a matcher in FusionMatcher, and list it in
// fuse_operators and is_fusion_target. Fusions for one backend, such as Conv + Relu, belong in that
// backend's plugin.
#pragma once

#include <functional>

#include "ir/graph.hpp"

namespace tenon::core {

/// Whether the node `part` may be fused into `last`, the final node of its pattern. `part` may
/// equal `last`.
using MergeTest = std::function<bool(NodeId part, NodeId last)>;

/// Replaces each matching float32 pattern by one node. Returns nullopt if nothing matches.
[[nodiscard]] Result<std::optional<Graph>> fuse_operators(const Graph& graph,
                                                          const MergeTest& may_merge = {});

/// Whether fuse_operators or fuse_transformer_operators makes nodes of this operator.
bool is_fusion_target(const Operator& op);

}  // namespace tenon::core
