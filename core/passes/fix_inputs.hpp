#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

struct InputShape {
  std::string name;
  Dims dims;  ///< An open one leaves the model's as it is.
};

/// Narrows `declared` to the given dimensions; fails if the two disagree.
[[nodiscard]] Result<TensorType> with_dims(const TensorType& declared, DimsView dims);

/// Applies the shapes to the inputs that they name, and infers all types again. Readers of any
/// other input that has a default get that as a constant. The inputs keep their places.
[[nodiscard]] Result<Graph> fix_inputs(const Graph& graph, std::span<const InputShape> shapes);

}  // namespace tenon::core
