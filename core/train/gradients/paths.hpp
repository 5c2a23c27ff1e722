// Finds the values and nodes that gradients flow through.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core::train {

using ValueSet = IndexedVector<ValueId, bool>;

/// The values that depend differentiably on a parameter, like PyTorch's requires_grad. Shapes,
/// indices, comparisons and step functions do not. Quantised activations do, because they represent
/// real numbers.
ValueSet values_requiring_grad(const Graph& graph, std::span<const ValueId> parameters);

/// The nodes on a differentiable path from a parameter to an output, in topological order.
std::vector<NodeId> nodes_to_differentiate(const Graph& graph, const ValueSet& requires_grad);

}  // namespace tenon::core::train
