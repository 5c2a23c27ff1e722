// Working out small integer tensors in shape rules, so that shape computations need no kernel.
#pragma once

#include "ops/inference_context.hpp"

namespace tenon::core::ops {

/// Whether a tensor of this shape is fixed, and small enough for its contents to be carried.
bool is_small(DimsView dims);
/// The contents of a small int32, int64 or bool input of any rank, if they are known.
std::optional<Dims> small_contents(const NodeReader& node, size_t input);
/// Likewise, broadcast to `dims`, which must be small too.
std::optional<Dims> broadcast_contents(const NodeReader& node, size_t input, DimsView dims);

/// In elements.
Dims dense_strides(DimsView dims);
/// Carries an output of shape `dims` that is read from the first input with these strides.
void carry_strided(Inference& node, DimsView dims, DimsView strides, int64_t start = 0);

/// Gives false where it has no exact answer, which leaves the node to a kernel.
using Arithmetic = bool (*)(int64_t a, int64_t b, int64_t& result);

namespace exact {
bool add(int64_t a, int64_t b, int64_t& result);
bool subtract(int64_t a, int64_t b, int64_t& result);
bool multiply(int64_t a, int64_t b, int64_t& result);
bool divide(int64_t a, int64_t b, int64_t& result);
/// Only for operands that are not negative, on which the two kinds of remainder agree.
bool remainder(int64_t a, int64_t b, int64_t& result);
bool smaller(int64_t a, int64_t b, int64_t& result);
bool larger(int64_t a, int64_t b, int64_t& result);
}  // namespace exact

/// Carries the result of combining all inputs, broadcast to `dims`, from left to right.
void carry_combined(Inference& node, DimsView dims, Arithmetic combine);

}  // namespace tenon::core::ops
