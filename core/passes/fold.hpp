#pragma once

#include <functional>

#include "ir/graph.hpp"

namespace tenon::core {

/// Computes the outputs of a node whose inputs all have contents: one for each output that is not
/// left out. TENON_UNSUPPORTED says that no backend can.
using Evaluator = std::function<Result<std::vector<Constant>>(const Graph& graph, NodeId node)>;

/// Gives the node's outputs their contents, through `evaluate` unless the shape rule did.
[[nodiscard]] Result<> evaluate_in_place(Graph& graph, NodeId node, const Evaluator& evaluate);

/// Replaces by constants the values that do not depend on a placeholder's contents, and drops dead
/// nodes and views that change nothing. What cannot be evaluated stays as it is.
[[nodiscard]] Result<Graph> fold_constants(const Graph& graph, const Evaluator& evaluate);

}  // namespace tenon::core
