// Updates quantisation parameters when a pass transposes, reshapes or casts a tensor.
#pragma once

#include "ir/builder.hpp"
#include "passes/permutation.hpp"

namespace tenon::core {

/// The type of a transposed tensor. A blockwise quantised type must have a fixed shape.
TensorType permuted_type(const TensorType& type, const Permutation& perm);
/// The type of a reshaped tensor, or nullopt if its quantisation cannot be expressed in that shape.
std::optional<TensorType> reshaped_type(const TensorType& type, const Dims& dims);

/// Whether the two have the same element type and quantisation parameters.
inline bool are_stored_alike(const TensorType& a, const TensorType& b) {
  return a.element == b.element && a.quantization == b.quantization;
}
bool has_quantized_operand(const Graph& graph, const Node& node);

/// Adds a Cast to the element type and parameters of `type`, unless the value has them already.
[[nodiscard]] Result<ValueId> cast_like(GraphBuilder& builder, ValueId value,
                                        const TensorType& type, std::string name);

}  // namespace tenon::core
