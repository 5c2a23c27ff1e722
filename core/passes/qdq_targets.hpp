// Which real numbers in an ONNX graph are only on their way to a QuantizeLinear.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// How many leading inputs hold elements that the node only rearranges; 0 if it does more.
size_t rearranged_inputs(const Node& node);

/// Whether the type has one positive scale, so that its integers are ordered like its numbers.
bool is_ordered(const TensorType& type);

/// For each value, a type to which it can be quantised at once without changing any result: all
/// its readers quantise it so, perhaps after rearranging or clamping it. Only the type's element
/// and parameters matter. Other values get a type that is not quantised.
IndexedVector<ValueId, TensorType> quantization_targets(const Graph& graph);

}  // namespace tenon::core
