// What convolutions and matrix products share: their weights, and what is fused after them.
#pragma once

#include "ops/operators.hpp"

namespace tenon::opencl {

/// Matrices of one shape, wherever their elements lie in a tensor.
struct Matrices {
  Dims starts;
  Dims row_offsets;
  int64_t columns = 0;
  int64_t column_step = 0;
};

/// How many floats a matrix takes in panels of `width` columns.
constexpr int64_t packed_size(int64_t rows, int64_t columns, int64_t width) {
  return rows * divide_up(columns, width) * width;
}

/// Puts matrices of a constant on the device, one after another, each in panels of `width`.
/// `key` names what `stacks` depend on besides the constant's shape.
Result<SharedBuffer> pack_panels(Device& device, const KernelArgs& args, Value constant,
                                 const std::vector<Matrices>& stacks, int64_t width,
                                 const std::string& key);

/// What follows the sums: activation(sums * factor + shift + residual).
struct Epilogue {
  /// `bias` may be absent, or a constant with one number or one for each channel.
  static Result<Epilogue> create(const Request& request, int64_t channels, Value bias,
                                 float gemm_scale = 1, float bias_scale = 1);

  int64_t channels = 0;
  TensorRef map{};
  TensorRef residual{};
  Activation activation{};
};

/// The operands of the products that one launch computes.
struct GemmOperands {
  Window window;
  int64_t channels;  ///< Of each tap, in one product.
  int64_t columns;
  std::vector<GemmOffsets> starts;
  TensorRef input{};
  TensorRef panels{};
};

Status launch_gemm(const Request& request, const GemmOperands& operands, const Epilogue& epilogue);

}  // namespace tenon::opencl
