// NumPy's .npy files.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

bool is_npy(std::string_view file);

/// Reads formats 1 to 3, in either byte order, and in C or Fortran order.
Result<Tensor> read_npy(std::string_view file);

/// What stands in a file before the tensor's bytes. NumPy must have the element type.
std::string npy_header(const TensorView& tensor);

}  // namespace tenon::cli
