// Where in a graph gradients have to flow.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core::train {

using ValueSet = IndexedVector<ValueId, bool>;

/// The values that change when a parameter changes a little. Shapes, indices, comparisons and step
/// functions do not. Quantised results do, since they stand for real numbers.
ValueSet values_requiring_grad(const Graph& graph, std::span<const ValueId> parameters);

/// The nodes through which a varying value reaches one of the graph's outputs, in order.
std::vector<NodeId> nodes_to_differentiate(const Graph& graph, const ValueSet& requires_grad);

}  // namespace tenon::core::train
