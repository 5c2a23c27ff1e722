// The matrix product above the microkernel: packing, cache blocking and threads.
#pragma once

#include "activation.hpp"
#include "machine.hpp"
#include "strides.hpp"

namespace tenon::cpu {

/// Lays a right-hand matrix out as GemmBlock::panels. Element (k, n) is the float at
/// `depth_offsets[k] + n * column_stride`.
struct PanelPacker {
  std::vector<size_t> depth_offsets;
  size_t column_stride = 0;
  size_t columns = 0;
  size_t width = 0;

  size_t panel_count() const { return divide_up(columns, width); }
  size_t panel_size() const { return (depth_offsets.size() + 1) * width; }
  size_t size() const { return panel_count() * panel_size(); }

  /// Fills one of the `panels`. `matrix` has any alignment; each column is multiplied by its
  /// `scale`, and its `shift` is the bias.
  void pack(size_t panel, const std::byte* matrix, const float* scale, const float* shift,
            float* panels) const;
};

/// How to find the rows of the left-hand matrix. They are the indices of a box, such as the pixels
/// of an image, and each is made of runs.
struct RowLayout {
  Dims dims;
  Dims strides;
  std::vector<size_t> run_offsets;
  size_t run_length = 0;

  static RowLayout dense(size_t rows, size_t depth) {
    return {{static_cast<int64_t>(rows)}, {static_cast<int64_t>(depth)}, {0}, depth};
  }
};

/// Where each of several products of one shape finds its operands, from those of the run.
struct ProductOffsets {
  size_t a = 0;
  size_t panels = 0;
  size_t out = 0;
};

/// Products of one shape, such as the groups of a convolution, cut into tasks. A sum is never
/// split, so results do not depend on the number of threads.
class Gemm {
 public:
  Gemm(const Machine& machine, RowLayout layout, size_t columns, size_t out_stride,
       std::vector<ProductOffsets> products, Activation activation);

  /// `residual` is laid out as `out`, or null.
  void run(const float* a, const float* panels, const float* residual, float* out) const;

 private:
  void choose_blocks();
  void find_rows(size_t first, Span<size_t> offsets) const;

  Machine machine_;
  RowLayout layout_;
  size_t rows_;
  size_t columns_;
  size_t out_stride_;
  size_t panel_size_;
  size_t panel_count_;
  std::vector<ProductOffsets> products_;
  Activation activation_;
  size_t row_blocks_ = 1;
  size_t column_blocks_ = 1;
  size_t block_cycles_ = 0;
};

}  // namespace tenon::cpu
