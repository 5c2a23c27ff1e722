// Weight packing, the fused epilogue and the GEMM launch, shared by convolutions and MatMul.
#pragma once

#include "ops/operators.hpp"

namespace tenon::opencl {

/// The layout of a batch of same-shaped matrices within a tensor.
struct Matrices {
  Dims starts;
  Dims row_offsets;
  int64_t columns = 0;
  int64_t column_step = 0;
};

/// The number of floats in a matrix that is packed into panels of `width` columns.
constexpr int64_t packed_size(int64_t rows, int64_t columns, int64_t width) {
  return rows * divide_up(columns, width) * width;
}

/// Packs a constant's matrices consecutively into panels of `width` columns, and uploads them.
/// `key` must identify everything that `stacks` depends on, other than the constant's shape.
Result<SharedBuffer> pack_panels(Device& device, const KernelArgs& args, Value constant,
                                 const std::vector<Matrices>& stacks, int64_t width,
                                 const std::string& key);

/// The operators fused after the sums: activation(sums * factor + shift + residual).
struct Epilogue {
  /// `bias` is absent, or a constant that is a scalar or has one value per channel.
  static Result<Epilogue> create(const Request& request, int64_t channels, Value bias,
                                 float gemm_scale = 1, float bias_scale = 1);

  int64_t channels = 0;
  TensorRef map{};
  TensorRef residual{};
  Activation activation{};
};

/// The operands of the batch of GEMMs that one launch computes.
struct GemmOperands {
  Window window;
  int64_t channels;  ///< Input channels per tap, in one GEMM.
  int64_t columns;
  std::vector<GemmOffsets> starts;
  TensorRef input{};
  TensorRef panels{};
};

Status launch_gemm(const Request& request, const GemmOperands& operands, const Epilogue& epilogue);

}  // namespace tenon::opencl
