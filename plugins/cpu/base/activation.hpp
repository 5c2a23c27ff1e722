#pragma once

#include <tenon/cpp/graph.hpp>

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// Whether the node has the version of its operator that this backend implements.
bool is_known(Node node);

/// A unary elementwise function with its parameters. The default is the identity.
struct Activation {
  Unary function = Unary::clamp;
  float alpha = Clamp().low;
  float beta = Clamp().high;

  /// Returns nullopt if the node is not a supported activation with constant parameters.
  static std::optional<Activation> of(Node node);

  bool is_identity() const {
    return function == Unary::clamp && alpha == Clamp().low && beta == Clamp().high;
  }

  void apply(const SimdKernels& simd, const float* in, float* out, size_t size) const {
    simd.unary.of(function)(in, out, size, alpha, beta);
  }

  /// The part of a fused activation that a microkernel applies in registers: only a clamp.
  Clamp clamp() const { return function == Unary::clamp ? Clamp{alpha, beta} : Clamp(); }
  /// Applies any other fused activation afterwards, while the results are still in the cache.
  void finish(const SimdKernels& simd, float* results, size_t size) const {
    if (function != Unary::clamp) apply(simd, results, results, size);
  }
};

}  // namespace tenon::cpu
