#pragma once

#include <functional>

#include "ir/graph.hpp"

namespace tenon::core {

/// Runs a node whose inputs are all known, and returns one Constant for each output that is not
/// omitted. Fails with TENON_UNSUPPORTED if no backend can run it.
using Evaluator = std::function<Result<std::vector<Constant>>(const Graph& graph, NodeId node)>;

/// Sets `data` on the node's outputs if possible. Calls `evaluate` unless data propagation set it.
[[nodiscard]] Result<> evaluate_in_place(Graph& graph, NodeId node, const Evaluator& evaluate);

/// What to do when a layer's weights are a dequantised constant: let the layer read the quantised
/// constant directly (weight-only quantisation), or keep the dequantising nodes.
enum class DequantizedWeights { read_constant, stay };

/// Constant folding: replaces each value that does not depend on an input's contents by a constant,
/// and removes dead nodes and no-op views. Nodes that no backend can evaluate are kept. Quantised
/// constants are transposed and reshaped, but only small ones are dequantised.
[[nodiscard]] Result<Graph> fold_constants(
    const Graph& graph, const Evaluator& evaluate,
    DequantizedWeights weights = DequantizedWeights::read_constant);

}  // namespace tenon::core
