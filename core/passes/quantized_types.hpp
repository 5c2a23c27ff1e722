// Keeping quantisation parameters right while a tensor is rearranged or converted.
#pragma once

#include "ir/builder.hpp"
#include "passes/permutation.hpp"

namespace tenon::core {

/// The type of a transposed tensor. One that is quantised by blocks must be fixed.
TensorType permuted_type(const TensorType& type, const Permutation& perm);
/// The type of the same elements under another shape; nothing if no parameters can describe that.
std::optional<TensorType> reshaped_type(const TensorType& type, const Dims& dims);

/// Whether the two have the same element type and parameters, whatever their shapes.
inline bool are_stored_alike(const TensorType& a, const TensorType& b) {
  return a.element == b.element && a.quantization == b.quantization;
}
bool has_quantized_operand(const Graph& graph, const Node& node);

/// Adds a node whose one output is declared like `type`, which matters if that is quantised.
[[nodiscard]] Result<ValueId> apply_as(GraphBuilder& builder, Node node, const TensorType& type);
/// Adds a Cast to the element type and parameters of `type`, unless the value has them already.
[[nodiscard]] Result<ValueId> cast_like(GraphBuilder& builder, ValueId value,
                                        const TensorType& type, std::string name);

}  // namespace tenon::core
