// Decomposes Einsum into Transpose, ReduceSum and MatMul, for which backends have fast kernels.
#pragma once

#include "ops/decomposition_builder.hpp"
#include "ops/einsum_equation.hpp"

namespace tenon::core::ops {

/// Contracts the inputs pairwise from left to right, summing over each label as early as possible.
ValueId contract(DecompositionBuilder& node, const Equation& equation);

}  // namespace tenon::core::ops
