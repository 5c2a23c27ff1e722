// For the layout pass: which operators a Transpose can be pushed through, and how their axes
// change.
#pragma once

#include "ir/builder.hpp"
#include "passes/permutation.hpp"

namespace tenon::core {

/// How many of the node's leading inputs a Transpose can be pushed through together; 0 if none.
size_t permutable_inputs(const Graph& graph, const Node& node);

/// Whether running the node on x instead of Transpose(x, perm) would move a Softmax off the last
/// axis, or make a reduction's adjacent axes non-adjacent. That costs more than the transpose
/// saves.
bool loses_locality(const Graph& graph, const Node& node, const Permutation& perm);

/// Rewrites the node's axes to refer to x instead of Transpose(x, perm). The node's inputs must be
/// values of `builder`. Returns the permutation that turns its new outputs into its old ones.
Permutation unpermute_axes(GraphBuilder& builder, Node& node, const Permutation& perm);

}  // namespace tenon::core
