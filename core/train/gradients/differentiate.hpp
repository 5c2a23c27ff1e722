// Reverse-mode differentiation, as two graph passes.
#pragma once

#include "ir/builder.hpp"
#include "passes/constant_folding.hpp"

namespace tenon::core::train {

/// Rewrites a graph with static shapes so that every node between a parameter and an output has a
/// gradient rule and a unique name. The parameters are the inputs from `first_parameter` on. Inputs
/// and outputs keep their order. If some of those nodes cannot be differentiated, the error lists
/// them all.
[[nodiscard]] Result<Graph> make_differentiable(const Graph& graph, size_t first_parameter,
                                                const Evaluator& evaluate);

/// The gradient of the loss with respect to `value`.
struct Seed {
  ValueId value;
  ValueId gradient;
};

/// Appends the backward pass to a graph from make_differentiable. Returns each parameter's gradient
/// in the parameter's shape, or an unset id if no seed depends on the parameter.
[[nodiscard]] Result<std::vector<ValueId>> add_gradients(GraphBuilder& builder,
                                                         std::span<const Seed> seeds,
                                                         std::span<const ValueId> parameters);

}  // namespace tenon::core::train
