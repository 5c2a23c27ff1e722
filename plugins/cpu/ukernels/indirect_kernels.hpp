// Microkernels that address their operands through lists of offsets, and that pack and unpack
// panels. The rules and terms of ukernels/kernels.hpp apply.
#pragma once

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// Arguments of the indirect GEMM, A x B + bias. Unlike in a GemmBlock, each run selects its own
/// rows of B, and each row of the result has its own offset.
struct IndirectBlock {
  const float* a = nullptr;
  const size_t* row_offsets = nullptr;  ///< Start of each row, relative to `a`.
  const size_t* out_offsets = nullptr;  ///< Start of each result row, relative to `results.out`.
  size_t rows = 0;                      ///< At least one.
  const size_t* run_offsets = nullptr;  ///< Start of each run, relative to its row.
  const size_t* run_weights = nullptr;  ///< Start of each run's rows of B within a panel.
  size_t run_count = 0;
  size_t run_length = 0;
  const float* panels = nullptr;
  size_t panel_size = 0;
  size_t columns = 0;
  Results results;
};

/// Arguments for accumulating the depthwise weight and bias gradients over some pixels.
struct DepthwiseSums {
  const float* x;
  const size_t* x_offsets;
  const float* dy;
  const size_t* dy_offsets;
  size_t pixels;
  const size_t* tap_offsets;  ///< Offset of each tap's input, relative to a pixel of `x`.
  const size_t* tap_sums;     ///< Offset of each tap's accumulators within a panel.
  size_t taps;
  float* panels;
  size_t panel_size;
  size_t channels;
};

/// Each panel row's offset in the matrix and in the panel. Ascending `in_matrix` is fastest.
struct PanelRows {
  const size_t* in_matrix;
  const size_t* in_panel;
  size_t count;
  size_t column_stride;
  size_t columns;
};

struct IndirectKernels {
  void (*gemm)(const IndirectBlock&);
  /// Like `gemm`, but column n of the result reads channel n of A. `run_length` is ignored.
  void (*depthwise)(const IndirectBlock&);
  void (*depthwise_sums)(const DepthwiseSums&);
  /// Fills the panel's unused columns with zeros.
  void (*pack)(const PanelRows&, const float* matrix, float* panel);
  void (*unpack)(const PanelRows&, const float* panel, float* matrix);
  /// Adds `count` rows, each one panel wide, to the row at `sums`.
  void (*add_rows)(const float* rows, size_t count, size_t stride, float* sums);
};

}  // namespace tenon::cpu
