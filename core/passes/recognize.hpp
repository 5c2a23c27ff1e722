#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Replaces the float32 formulas in which exporters spell out Gelu and LayerNormalization by those
/// operators. Gives nothing if there are none.
[[nodiscard]] Result<std::optional<Graph>> recognize_formulas(const Graph& graph);

/// Whether recognize_formulas makes nodes of this operator.
bool is_recognizable(const Operator& op);

}  // namespace tenon::core
