#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

/// How an array is stored in a file.
struct ArrayLayout {
  const ElementFormat* format = nullptr;
  Dims dims;
  size_t header_size = 0;
  bool is_big_endian = false;
  bool is_fortran_order = false;
};

bool is_npy(std::string_view file);

/// Needs only the file's header.
Result<ArrayLayout> read_npy_layout(std::string_view file);

/// Reads formats 1 to 3, in either byte order, and in C or Fortran order.
Result<Tensor> read_npy(std::string_view file);

/// Reverses each item of `width` bytes.
void swap_bytes(Span<char> bytes, size_t width);

/// The .npy header for `tensor`, whose element type must exist in NumPy.
std::string npy_header(const TensorView& tensor);

}  // namespace tenon::cli
