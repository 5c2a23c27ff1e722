// Operator fusion for transformers: rebuilds Attention, RotaryEmbedding and SwiGLU from the
// primitive nodes that PyTorch exports.
#pragma once

#include "passes/operator_fusion.hpp"

namespace tenon::core {

/// Like fuse_operators. Attention is recognised only if its shapes are static.
[[nodiscard]] Result<std::optional<Graph>> fuse_transformer_operators(const Graph& graph,
                                                                      const MergeTest& may_merge);

}  // namespace tenon::core
