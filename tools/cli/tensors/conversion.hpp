// The rules for giving an input values of another element type.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

/// Converts reals to reals, or integers to integers. Fails if a value would change, except that
/// float64, which NumPy makes by default, is rounded.
Result<Tensor> convert(const TensorView& from, const ElementFormat& to);

/// As `convert`, between any two types. Stops at the first value that would change, and gives its
/// index.
std::optional<size_t> convert_into(const TensorView& from, const ElementFormat& to, char* into);

/// Gives the integers that stand for these real numbers: rounded half to even, and saturated.
Result<Tensor> quantize(const TensorView& from, const ElementFormat& to,
                        const tenon_quantization& parameters);

}  // namespace tenon::cli
