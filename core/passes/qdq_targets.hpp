// Finds the float values that only feed a QuantizeLinear, so that their producers can quantise
// them.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// For a data movement operator, how many leading inputs hold the data. 0 for any other operator.
size_t rearranged_inputs(const Node& node);

/// Whether the type has a single positive scale, so that quantising preserves order.
bool preserves_order(const TensorType& type);

/// For each value, the type that its producer can quantise it to without changing any result. That
/// needs all its consumers to quantise it the same way, possibly after data movement, Relu or Clip.
/// Other values get an unquantised type. Only the element type and the parameters are meaningful.
IndexedVector<ValueId, TensorType> quantization_targets(const Graph& graph);

}  // namespace tenon::core
