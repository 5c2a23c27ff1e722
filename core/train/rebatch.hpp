#pragma once

#include "passes/constant_folding.hpp"

namespace tenon::core::train {

/// Makes a folded graph of fixed shapes do the work of `copies` runs at once. Each of its first
/// `input_count` inputs and each output then holds those of all the runs, joined along the first
/// axis. TENON_UNSUPPORTED names a node for which that cannot be done.
[[nodiscard]] Result<Graph> rebatch(const Graph& graph, size_t input_count, int64_t copies,
                                    const Evaluator& evaluate);

}  // namespace tenon::core::train
