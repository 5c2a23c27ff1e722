#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

struct Tolerance {
  /// The allowed |found - expected| / (|expected| + mean |expected| + min_magnitude) for floats. It
  /// is multiplied by `tolerance_factor`, which is above 1 for 16-bit types.
  double relative = 1e-4;
  /// The allowed difference for quantised types. Other integers must be equal.
  uint32_t steps = 1;
  /// Lets rounding noise pass where the expected values are exactly zero.
  double min_magnitude = 1e-6;
};

double tolerance_factor(tenon_element element);

struct Difference {
  double error = 0;  ///< The largest error. Infinite if types or shapes differ, or for a stray NaN.
  double allowed = 0;
  bool is_in_steps = false;
  std::string text;  ///< Such as "element [0, 2] is 1, not 2 (1 step)". Empty if there is none.

  bool is_too_large() const { return error > allowed; }
};

Difference difference(const TensorView& found, const TensorView& expected, bool is_quantized,
                      const Tolerance& tolerance);

}  // namespace tenon::cli
