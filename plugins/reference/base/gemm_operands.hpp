// The arithmetic of convolutions and matrix products, apart from their geometry. Sums are doubles,
// which hold two million products of 16-bit integers exactly.
#pragma once

#include "base/real_view.hpp"

namespace tenon::reference {

struct Arithmetic {
  enum class Kind {
    reals,        ///< Operands are widened as they are read.
    requantized,  ///< Sums of steps, rescaled once.
    integers,     ///< ConvInteger and MatMulInteger, whose zero points are inputs 2 and 3.
  };

  /// For a node that reads an input, weights and a bias. A sum of steps needs weights whose
  /// parameters vary, if at all, along one of `channel_axes`.
  static Arithmetic of(Node node, DimsView channel_axes);

  Kind kind = Kind::reals;
  Granularity input_zero_points;
  Granularity weight_zero_points;
};

/// The operands of one run. `weight` is the offset of any weight that goes into the sum.
class GemmOperands {
 public:
  using Wide = double;

  GemmOperands(const Arithmetic& arithmetic, const RunArgs& run);

  void read_input(Range range, double* items) const { read(input_, range, items); }
  void read_weights(Range range, double* items) const { read(weights_, range, items); }
  bool has_bias() const { return has_bias_; }
  /// An element of the bias, in the units of the sum.
  double bias(int64_t offset, int64_t weight) const;
  /// What to write for a sum.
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
