#pragma once

#include "schedule/program.hpp"

namespace tenon::core {

/// A dense tensor in the caller's memory. Its element type is the graph's.
struct BoundInput {
  Dims dims;
  Bytes bytes;
};
using BoundInputs = std::span<const BoundInput>;

/// A copy of the graph in which every type is fixed and every resolved node has its contents.
[[nodiscard]] Result<Graph> apply_shapes(const Graph& graph, const ShapeFlow& flow,
                                         BoundInputs inputs, const Evaluator& evaluate);

/// Whether apply_shapes gives `shaped` for these inputs too. Allocates nothing.
bool has_shapes(const Graph& shaped, BoundInputs inputs);

}  // namespace tenon::core
