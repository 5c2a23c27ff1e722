#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Whether the graph has a node that fold_qdq looks for.
bool has_qdq_nodes(const Graph& graph);

/// Moves the constant parameters of ONNX's quantisation operators into types. QLinear operators,
/// and those that stand between DequantizeLinear and QuantizeLinear, become ordinary operators on
/// quantised types; the remaining conversions become Casts. Inputs and outputs keep their types.
[[nodiscard]] Result<Graph> fold_qdq(const Graph& graph);

}  // namespace tenon::core
