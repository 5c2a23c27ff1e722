#pragma once

#include "passes/constant_folding.hpp"

namespace tenon::core {

/// Whether the graph has a node that fold_qdq looks for.
bool has_qdq_nodes(const Graph& graph);

/// Moves the constant parameters of ONNX's quantisation operators into types. QLinear operators,
/// and those that stand between DequantizeLinear and QuantizeLinear, become ordinary operators on
/// quantised types; the remaining conversions become Casts. Inputs and outputs keep their types.
[[nodiscard]] Result<Graph> fold_qdq(const Graph& graph);

/// fold_constants, and fold_qdq if there is anything for it to do.
[[nodiscard]] Result<Graph> fold_all(
    const Graph& graph, const Evaluator& evaluate,
    DequantizedWeights weights = DequantizedWeights::read_constant);

}  // namespace tenon::core
