// The rules for giving an input values of another element type.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

/// Converts reals to reals, or integers to integers. Fails if a value would change, except that
/// float64, which NumPy makes by default, is rounded.
Result<Tensor> convert(const TensorView& from, const ElementFormat& to);

}  // namespace tenon::cli
