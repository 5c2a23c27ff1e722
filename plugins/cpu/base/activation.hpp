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
  /// For a PRelu fused into a convolution, whose function is `leaky_relu`: one for each channel.
  Span<const float> slopes{};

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
  /// They start at `channel`, and are whole pixels or a part of one.
  void finish(const SimdKernels& simd, float* results, size_t size, size_t channel = 0) const {
    if (!slopes.empty()) {
      const size_t columns = std::min(size, slopes.size());
      const auto stride = static_cast<ptrdiff_t>(columns);
      simd.binary.of(Binary::prelu)({{results, stride, false},
                                     {&slopes[channel], 0, false},
                                     results,
                                     stride,
                                     size / columns,
                                     columns});
    } else if (function != Unary::clamp) {
      apply(simd, results, results, size);
    }
  }
};

}  // namespace tenon::cpu
