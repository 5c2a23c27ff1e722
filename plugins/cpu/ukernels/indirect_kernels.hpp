// As kernels.hpp, for products that reach their operands through lists of offsets, and for weights
// that are packed at each run.
#pragma once

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// A x B + bias. Unlike a GemmBlock, it may use only some rows of B, and its results may lie
/// anywhere.
struct IndirectBlock {
  const float* a = nullptr;
  const size_t* row_offsets = nullptr;  ///< Where each row starts, from `a`.
  const size_t* out_offsets = nullptr;  ///< Likewise from `out`.
  size_t rows = 0;                      ///< At least one.
  const size_t* run_offsets = nullptr;  ///< Where each run starts, from its row.
  const size_t* run_weights =
      nullptr;  ///< Where the rows of B for each run start, from their panel.
  size_t run_count = 0;
  size_t run_length = 0;
  const float* panels = nullptr;
  size_t panel_size = 0;
  size_t columns = 0;
  Results results;
};

/// Adds to the gradient of depthwise weights, and of their bias, what some pixels give.
struct DepthwiseSums {
  const float* x;
  const size_t* x_offsets;
  const float* dy;
  const size_t* dy_offsets;
  size_t pixels;
  const size_t* tap_offsets;  ///< From a pixel of `x`.
  const size_t* tap_sums;     ///< From a panel.
  size_t taps;
  float* panels;
  size_t panel_size;
  size_t channels;
};

/// Where the rows of one panel lie in a matrix. Copies are fastest if the offsets ascend.
struct PanelRows {
  const size_t* in_matrix;
  const size_t* in_panel;
  size_t count;
  size_t column_stride;
  size_t columns;
};

struct IndirectKernels {
  void (*gemm)(const IndirectBlock&);
  /// Each column has numbers of its own in A, which lie side by side. Runs have one term.
  void (*depthwise)(const IndirectBlock&);
  void (*depthwise_sums)(const DepthwiseSums&);
  /// The panel's other columns become zero.
  void (*pack)(const PanelRows&, const float* matrix, float* panel);
  void (*unpack)(const PanelRows&, const float* panel, float* matrix);
  /// Adds whole rows of a panel to one.
  void (*add_rows)(const float* rows, size_t count, size_t stride, float* sums);
};

}  // namespace tenon::cpu
