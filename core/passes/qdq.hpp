// Converts ONNX's QDQ (QuantizeLinear, DequantizeLinear) and QLinear operators to quantised types.
#pragma once

#include "passes/constant_folding.hpp"

namespace tenon::core {

/// Whether the graph has a node that fold_qdq can rewrite.
bool has_qdq_nodes(const Graph& graph);

/// Moves constant scales and zero points into tensor types. QLinear operators, and operators
/// between DequantizeLinear and QuantizeLinear, become ordinary operators on quantised types. The
/// remaining conversions become Casts. The graph's inputs and outputs keep their types.
[[nodiscard]] Result<Graph> fold_qdq(const Graph& graph);

/// Runs fold_constants. If QDQ nodes remain, also runs fold_qdq and then fold_constants again.
[[nodiscard]] Result<Graph> fold_all(
    const Graph& graph, const Evaluator& evaluate,
    DequantizedWeights weights = DequantizedWeights::read_constant);

}  // namespace tenon::core
