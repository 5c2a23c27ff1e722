#pragma once

#include "base/machine.hpp"
#include "base/matrices.hpp"
#include "ukernels/gemm/kernels.hpp"

namespace tenon::cpu {

/// A batch of matrix products so small that packing or even a call for each would cost more than
/// its arithmetic. Many are copied to dense arrays at once, whatever their strides.
class SmallProducts {
 public:
  static constexpr size_t max_columns = 16;

  static bool suits(const GemmBatch& batch, const MatrixStack& stack) {
    const size_t rows = batch.layout.rows();
    return batch.offsets.size() >= 8 && rows <= 16 && batch.columns <= max_columns &&
           (rows + batch.columns) * stack.depth() <= 64 * std::min<size_t>(rows, 4);
  }

  SmallProducts(const Machine& machine, const GemmBatch& batch, const MatrixStack& stack);

  /// `a(offset)` and `b(offset)` read the operands as float or int32. `finish(sums, offset, count)`
  /// stores whole rows, and may read a vector past the end of `sums`.
  template <class A, class B, class Finish>
  void run(const A& a, const B& b, const Finish& finish) const {
    using T = decltype(a(0));
    const auto multiply = machine_.simd->products
                              ->dense_products[std::is_integral_v<T> ? TENON_INT32 : TENON_FLOAT32];
    const size_t size = rows_ * columns_;
    machine_.for_each(divide_up(starts_.size(), together_), 3 * capacity, [&](size_t part) {
      T left[capacity];
      T right[capacity + max_panel_width];
      T sums[capacity + max_panel_width];
      const size_t first = part * together_;
      const size_t count = std::min(together_, starts_.size() - first);
      T* next_left = left;
      T* next_right = right;
      for (size_t entry = first; entry < first + count; ++entry) {
        const auto [a_start, b_start] = starts_[entry];
        for (const size_t offset : a_offsets_) *next_left++ = a(a_start + offset);
        for (const size_t offset : b_offsets_) *next_right++ = b(b_start + offset);
      }
      std::fill_n(next_right, max_panel_width, T());
      multiply({left, right, sums, count, rows_, depth_, columns_, columns_ <= machine_.lanes()});
      finish(sums, first * size, count * size);
    });
  }

 private:
  static constexpr size_t capacity = 1024;

  Machine machine_;
  size_t rows_;
  size_t depth_;
  size_t columns_;
  size_t together_;
  std::vector<std::pair<size_t, size_t>> starts_;
  std::vector<size_t> a_offsets_;  ///< Of each element of a matrix, row by row.
  std::vector<size_t> b_offsets_;
};

}  // namespace tenon::cpu
