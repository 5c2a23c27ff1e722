// Where the operands of matrix products lie, whatever their elements. Offsets count elements.
#pragma once

#include "base/strides.hpp"

namespace tenon::cpu {

/// How to find the rows of a left-hand matrix. They are the indices of a box, such as the pixels
/// of an image, and each is made of runs.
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
  /// Gives where each of the rows from `first` on starts, plus `origin`.
  void find_rows(size_t first, Span<size_t> offsets, size_t origin = 0) const;
};

/// Right-hand matrices of one shape. Element (k, n) of matrix m is at
/// `starts[m] + depth_offsets[k] + n * column_stride`.
struct MatrixStack {
  std::vector<size_t> starts;
  std::vector<size_t> depth_offsets;
  size_t column_stride = 0;
  size_t columns = 0;
  /// Whether each matrix has output channels of its own, as a convolution's groups have.
  bool splits_channels = false;

  size_t depth() const { return depth_offsets.size(); }
  size_t channels() const { return splits_channels ? starts.size() * columns : columns; }
  size_t first_channel(size_t matrix) const { return splits_channels ? matrix * columns : 0; }
  size_t column_start(size_t matrix, size_t column) const {
    return starts[matrix] + column * column_stride;
  }
};

/// Where one of several products finds its operands, from those of the run.
struct GemmOffsets {
  size_t a = 0;
  size_t matrix = 0;  ///< An index into the stack.
  size_t out = 0;
  size_t channel = 0;
};

/// Products of one shape, such as the groups of a convolution.
struct GemmBatch {
  RowLayout layout;
  size_t columns = 0;
  size_t out_stride = 0;
  std::vector<GemmOffsets> offsets;
};

}  // namespace tenon::cpu
