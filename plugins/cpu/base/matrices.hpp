// The memory layout of GEMM operands, for any element type. Offsets count elements.
#pragma once

#include <tenon/cpp/strides.hpp>

#include <utility>

namespace tenon::cpu {

/// The layout of a left-hand matrix. It has a row for each index of `dims`, such as each output
/// pixel of a convolution. A row consists of contiguous runs, one at each of `run_offsets`.
struct RowLayout {
  Dims dims;
  Dims strides;
  std::vector<size_t> run_offsets;
  size_t run_length = 0;

  static RowLayout dense(size_t rows, size_t depth) {
    return {{static_cast<int64_t>(rows)}, {static_cast<int64_t>(depth)}, {0}, depth};
  }

  size_t rows() const { return element_count(dims); }
  size_t depth() const { return run_offsets.size() * run_length; }
  bool is_dense() const {
    return dims.size() == 1 && run_offsets.size() == 1 && std::cmp_equal(strides[0], run_length);
  }
  /// The distance from the first element to just past the last.
  size_t extent() const;
  /// Appends an inner axis, merging it with the last axis if the two are contiguous.
  void add_axis(int64_t count, int64_t stride);
  /// Fills `offsets` with `origin` plus the start of each row, beginning with row `first`.
  void find_rows(size_t first, Span<size_t> offsets, size_t origin = 0) const;
};

/// A batch of right-hand matrices of the same shape. Element (k, n) of matrix m is at `starts[m] +
/// depth_offsets[k] + n * column_stride`.
struct MatrixStack {
  std::vector<size_t> starts;
  std::vector<size_t> depth_offsets;
  size_t column_stride = 0;
  size_t columns = 0;
  /// Whether each matrix has its own output channels, as the groups of a convolution do.
  bool splits_channels = false;
  /// If it is not empty, it replaces `n * column_stride`. Such a stack is slow to pack.
  std::vector<size_t> column_offsets{};

  size_t depth() const { return depth_offsets.size(); }
  size_t channels() const { return splits_channels ? starts.size() * columns : columns; }
  size_t first_channel(size_t matrix) const { return splits_channels ? matrix * columns : 0; }
  size_t column_start(size_t matrix, size_t column) const {
    return starts[matrix] +
           (column_offsets.empty() ? column * column_stride : column_offsets[column]);
  }
};

/// Where one GEMM of a batch finds its operands, relative to the start of each tensor.
struct GemmOffsets {
  size_t a = 0;
  size_t matrix = 0;  ///< An index into the MatrixStack.
  size_t out = 0;
  size_t channel = 0;
};

/// Several GEMMs of the same shape, such as the groups of a convolution.
struct GemmBatch {
  RowLayout layout;
  size_t columns = 0;
  size_t out_stride = 0;
  std::vector<GemmOffsets> offsets;
};

}  // namespace tenon::cpu
