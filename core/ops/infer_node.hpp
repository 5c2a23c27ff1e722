#pragma once

#include "ir/builder.hpp"

namespace tenon::core {

/// The TypeRule of every graph: checks the node against its schema, fills in default attributes
/// and applies the shape rule. An operator with no rule keeps its declared types, and a node that
/// reads a value of unknown type or rank gives such values.
[[nodiscard]] Result<> infer_node(const Graph& graph, Node& node, std::span<Value> outputs);

/// Applies infer_node to a node of the graph again, after its inputs have changed.
[[nodiscard]] Result<> infer_again(Graph& graph, NodeId id);

}  // namespace tenon::core
