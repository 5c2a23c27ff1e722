#pragma once

#include "ir/builder.hpp"

namespace tenon::core {

/// The entry point of shape inference. Checks the node against its schema, fills in default
/// attributes and infers the outputs. An operator that neither the core nor a plugin defines keeps
/// its declared types. If an input of a core operator has an unknown type or rank, so do its
/// outputs.
[[nodiscard]] Result<> infer_node(const Graph& graph, Node& node, std::span<Value> outputs);

/// Applies infer_node to a node of the graph again, after its inputs have changed.
[[nodiscard]] Result<> infer_again(Graph& graph, NodeId id);

}  // namespace tenon::core
