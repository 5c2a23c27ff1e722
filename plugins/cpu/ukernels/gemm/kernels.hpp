// The float matrix products. The rules and terms of ukernels/kernels.hpp apply.
#pragma once

#include "ukernels/elementwise/kernels.hpp"
#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// How many panels the microkernel processes at once when A has a single row.
inline constexpr size_t panels_for_one_row = 4;

/// The most rows in a GemmBlock that sets `most_depth`.
inline constexpr size_t max_gemm_rows = 200;

/// out = clamp(A x B + bias + residual). Each row of A is a list of runs, so a convolution can read
/// its windows directly from the image (implicit GEMM, no im2col).
struct GemmBlock {
  const float* a;
  const size_t* row_offsets;  ///< Start of each row, relative to `a`.
  size_t rows;
  const size_t* run_offsets;  ///< Start of each run, relative to its row.
  size_t run_count;
  size_t run_length;
  /// Packed B. Each panel holds one row of biases, followed by its rows of B.
  const float* panels;
  size_t columns;
  const float* residual;  ///< Same layout as `out`. May be null or alias `out`.
  float* out;
  size_t out_stride;
  Clamp clamp;
  size_t most_depth = SIZE_MAX;  ///< A greater depth is summed in parts, for the cache's sake.
  const void* ahead = nullptr;   ///< What to prefetch, if not what follows `panels`.
};

/// One vector of results for each row: lane i is the sum over k of weights[k][i] * a[row * a_stride
/// + depth_offsets[k] + picks[i]]. It reads whole vectors, so `a` needs that much readable slack.
struct LaneBlock {
  const float* a;
  size_t a_stride;
  size_t rows;
  const size_t* depth_offsets;
  size_t depth;
  const int32_t* picks;   ///< Each is less than the number of lanes.
  const float* weights;   ///< A vector of biases, and then one for each k.
  const float* residual;  ///< Same layout as `out`. May be null or alias `out`.
  float* out;
  size_t out_stride;
  size_t used;  ///< How many lanes to store.
  Clamp clamp;
};

/// out = a x B, where `a` is a row vector. One of B's two strides must be 1.
struct Gemv {
  const float* a;
  const float* b;
  size_t depth;
  size_t columns;
  size_t depth_stride;
  size_t column_stride;
  float* out;
};

/// out = A x B for each of `count` consecutive matrices, which are dense and row-major.
struct DenseProducts {
  const void* a;
  const void* b;
  void* out;
  size_t count = 1;
  size_t rows;
  size_t depth;
  size_t columns;
  /// Whether a row fits one vector, and `b` and `out` have room for a whole one at their last row.
  bool is_padded = false;
};

/// A panel of narrow weights: 4- or 8-bit integers, or 16-bit floats. Its rows form groups with one
/// scale and zero point per column.
/// At 4 bits, the low nibbles hold the left half of a row and the high nibbles the right half.
struct QuantizedPanel {
  const float* bias;
  const float* scales;  ///< One row per group, like `zeros`.
  const uint8_t* zeros;
  const uint8_t* rows;
  const size_t* group_lengths;
  size_t group_count;
};

struct QuantizedPanelKernels {
  /// Dequantises the panel into the layout of GemmBlock::panels, but with rows `stride` apart.
  void (*widen)(const QuantizedPanel& panel, float* out, size_t stride);
  /// GEMV without dequantising first: out = a x panel + bias. Writes all `panel_width` results.
  void (*multiply_row)(const QuantizedPanel& panel, const float* a, float* out);
};

struct GemmKernels {
  size_t tile_rows;      ///< The height of the usual tile (MR).
  size_t strip_columns;  ///< Its width (NR).
  void (*gemm)(const GemmBlock&);
  /// Like `gemm`, but `panels` holds whole columns, each a bias followed by its weights.
  void (*dot_products)(const GemmBlock&);
  void (*lane_gemm)(const LaneBlock&);
  void (*gemv)(const Gemv&);
  ByElement<void (*)(const DenseProducts&)> dense_products;  ///< For 32- and 64-bit types.
  QuantizedPanelKernels four_bit;
  QuantizedPanelKernels eight_bit;
  QuantizedPanelKernels float16;
  QuantizedPanelKernels bfloat16;
};

}  // namespace tenon::cpu
