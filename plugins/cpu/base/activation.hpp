#pragma once

#include <tenon/cpp/graph.hpp>

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// A function of one number. By default it changes nothing.
struct Activation {
  Unary function = Unary::clamp;
  float alpha = Clamp().low;
  float beta = Clamp().high;

  /// Nothing if the node is another operator, or its parameters are not constant.
  static std::optional<Activation> of(Node node);

  bool is_identity() const {
    return function == Unary::clamp && alpha == Clamp().low && beta == Clamp().high;
  }

  void apply(const SimdKernels& simd, const float* in, float* out, size_t size) const {
    simd.unary.of(function)(in, out, size, alpha, beta);
  }

  /// A fused activation has two halves. Microkernels apply this one to their registers...
  Clamp clamp() const { return function == Unary::clamp ? Clamp{alpha, beta} : Clamp(); }
  /// ...and this one goes over their results while those are still in the cache.
  void finish(const SimdKernels& simd, float* results, size_t size) const {
    if (function != Unary::clamp) apply(simd, results, results, size);
  }
};

}  // namespace tenon::cpu
