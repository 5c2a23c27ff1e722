#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

struct InputShape {
  std::string name;
  Dims dims;  ///< An `open_dim` keeps the model's own dimension.
};

/// Narrows `declared` to the given dimensions; fails if the two disagree.
[[nodiscard]] Result<TensorType> with_dims(const TensorType& declared, DimsView dims);

/// Applies `shapes` to the named inputs and reruns shape inference. Any other input that has a
/// default is replaced by that constant in its consumers. Input positions do not change.
[[nodiscard]] Result<Graph> fix_inputs(const Graph& graph, std::span<const InputShape> shapes);

}  // namespace tenon::core
