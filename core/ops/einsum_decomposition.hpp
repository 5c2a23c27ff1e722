// Einsum as transposes, sums and matrix products, which fast backends have.
#pragma once

#include "ops/decomposition_builder.hpp"
#include "ops/einsum_equation.hpp"

namespace tenon::core::ops {

/// Multiplies the node's inputs from left to right, and sums over each label as soon as it can.
ValueId contract(DecompositionBuilder& node, const Equation& equation);

}  // namespace tenon::core::ops
