// How far a tensor is from the one expected.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

struct Tolerance {
  /// For float32 and float64, as a share of an element's size plus the tensor's mean size. It is
  /// multiplied by `leeway_of` the element type.
  double relative = 1e-4;
  /// For quantised types. Other integers must be equal.
  uint32_t steps = 1;
  /// Added to that size, so that the rounding noise about an exact zero passes.
  double min_magnitude = 1e-6;
};

double tolerance_factor(tenon_element element);

struct Difference {
  double error = 0;  ///< Of the worst element. Infinite if the types differ, or for a stray NaN.
  double allowed = 0;
  bool is_in_steps = false;
  std::string text;  ///< Such as "element [0, 2] is 1, not 2 (1 step)". Empty if there is none.

  bool is_too_large() const { return error > allowed; }
};

Difference difference(const TensorView& found, const TensorView& expected, bool is_quantized,
                      const Tolerance& tolerance);

}  // namespace tenon::cli
