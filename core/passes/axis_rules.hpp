// Which operators can work on permuted data, and how their axes change for it.
#pragma once

#include "ir/builder.hpp"
#include "passes/permutation.hpp"

namespace tenon::core {

/// How many leading inputs of the node hold data that can be permuted together; 0 for none.
size_t permutable_inputs(const Graph& graph, const Node& node);

/// Whether the node would work along scattered or outer axes on x, where on Transpose(x, perm) it
/// works along neighbouring or inner ones. That costs more than the transpose saves.
bool loses_locality(const Graph& graph, const Node& node, const Permutation& perm);

/// Changes the axes of a node, which reads values of `builder`, from those of Transpose(x, perm)
/// to those of x. Gives the permutation that turns its new outputs into its old ones.
Permutation unpermute_axes(GraphBuilder& builder, Node& node, const Permutation& perm);

}  // namespace tenon::core
