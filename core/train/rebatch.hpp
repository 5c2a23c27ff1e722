#pragma once

#include "passes/constant_folding.hpp"

namespace tenon::core::train {

/// Rewrites a graph to process `copies` sets of inputs at once, like JAX's vmap. The graph must be
/// constant-folded and have static shapes. Its outputs and its first `input_count` inputs become
/// the copies' tensors concatenated along the first axis. Fails with TENON_UNSUPPORTED, naming the
/// node, if one cannot be batched.
[[nodiscard]] Result<Graph> rebatch(const Graph& graph, size_t input_count, int64_t copies,
                                    const Evaluator& evaluate);

}  // namespace tenon::core::train
