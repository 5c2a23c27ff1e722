// The number formats of Conv, Gemm and MatMul, separate from their loops. They accumulate in
// double, which sums up to two million products of 16-bit integers exactly.
#pragma once

#include "base/real_view.hpp"

namespace tenon::reference {

struct Arithmetic {
  enum class Kind {
    reals,        ///< Operands are converted or dequantised to double as they are read.
    requantized,  ///< Quantised operands are summed as integers, and then requantised once.
    integers,     ///< ConvInteger and MatMulInteger, whose zero points are inputs 2 and 3.
  };

  /// For a node with an input, weights and a bias. Integer accumulation needs weights that are
  /// quantised per tensor, or per channel along one of `channel_axes`.
  static Arithmetic of(Node node, DimsView channel_axes);

  Kind kind = Kind::reals;
  Granularity input_zero_points;
  Granularity weight_zero_points;
};

/// The operands of one run. `weight` is the offset of any weight in the sum, and selects its scale.
class GemmOperands {
 public:
  using Wide = double;

  GemmOperands(const Arithmetic& arithmetic, const RunArgs& run);

  void read_input(Range range, double* items) const { read(input_, range, items); }
  void read_weights(Range range, double* items) const { read(weights_, range, items); }
  bool has_bias() const { return has_bias_; }
  /// An element of the bias, at the scale of the accumulator.
  double bias(int64_t offset, int64_t weight) const;
  /// Converts an accumulator to the value to pass to `write`.
  double result(double sum, int64_t weight) const {
    return kind_ == Arithmetic::Kind::reals ? sum : integer_result(sum, weight);
  }
  void write(Range range, double* results) const;

 private:
  void read(const RealView& operand, Range range, double* items) const;
  double integer_result(double sum, int64_t weight) const;
  double accumulator_scale(int64_t weight) const {
    return input_.scale_at(0) * weights_.scale_at(weight);
  }

  Arithmetic::Kind kind_;
  bool has_bias_;
  RealView input_;
  RealView weights_;
  RealView bias_;
  RealView output_;
};

}  // namespace tenon::reference
