#pragma once

#include <functional>

#include "ir/graph.hpp"

namespace tenon::core {

/// Computes the outputs of a node whose inputs all have contents: one for each output that is not
/// left out. TENON_UNSUPPORTED says that no backend can.
using Evaluator = std::function<Result<std::vector<Constant>>(const Graph& graph, NodeId node)>;

/// Gives the node's outputs their contents, through `evaluate` unless the shape rule did.
[[nodiscard]] Result<> evaluate_in_place(Graph& graph, NodeId node, const Evaluator& evaluate);

/// What a layer does whose weights are a quantised constant that the graph dequantises.
enum class DequantizedWeights { read_constant, stay };

/// Replaces by constants the values that do not depend on a placeholder's contents, and drops dead
/// nodes and views that change nothing. What cannot be evaluated stays as it is. Quantised
/// constants are transposed and reshaped, but only small ones are widened.
[[nodiscard]] Result<Graph> fold_constants(
    const Graph& graph, const Evaluator& evaluate,
    DequantizedWeights weights = DequantizedWeights::read_constant);

}  // namespace tenon::core
