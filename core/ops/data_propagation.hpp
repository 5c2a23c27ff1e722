// Data propagation: shape inference computes the contents of small integer tensors, so that chains
// such as Shape -> Gather -> Concat -> Reshape need no kernel.
#pragma once

#include "ops/inference_context.hpp"

namespace tenon::core::ops {

/// Whether this shape is fixed and small enough for data propagation.
bool can_propagate(DimsView dims);
/// The contents of a small int32, int64 or bool input of any rank, if they are known.
std::optional<Dims> propagated_contents(const NodeReader& node, size_t input);
/// Like propagated_contents, but broadcast to `dims`. Returns nullopt if `dims` is too large.
std::optional<Dims> broadcast_contents(const NodeReader& node, size_t input, DimsView dims);

/// Row-major strides, in elements.
Dims dense_strides(DimsView dims);
/// Propagates an output of shape `dims` that is a strided view of the first input.
void propagate_strided(InferenceContext& node, DimsView dims, DimsView strides, int64_t start = 0);

/// Returns false on overflow, division by zero and the like, which leaves the node to a kernel.
using Arithmetic = bool (*)(int64_t a, int64_t b, int64_t& result);

namespace exact {
bool add(int64_t a, int64_t b, int64_t& result);
bool subtract(int64_t a, int64_t b, int64_t& result);
bool multiply(int64_t a, int64_t b, int64_t& result);
bool divide(int64_t a, int64_t b, int64_t& result);
/// Handles only non-negative operands, for which Mod's `fmod` attribute makes no difference.
bool remainder(int64_t a, int64_t b, int64_t& result);
bool smaller(int64_t a, int64_t b, int64_t& result);
bool larger(int64_t a, int64_t b, int64_t& result);
}  // namespace exact

/// Propagates an elementwise operator: broadcasts the inputs to `dims` and combines them in order.
void propagate_elementwise(InferenceContext& node, DimsView dims, Arithmetic combine);

}  // namespace tenon::core::ops
