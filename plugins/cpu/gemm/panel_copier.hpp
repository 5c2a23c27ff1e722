#pragma once

#include "base/machine.hpp"
#include "base/matrices.hpp"
#include "ukernels/indirect_kernels.hpp"

namespace tenon::cpu {

/// Packs float matrices into panels, and unpacks them. It does not touch a panel's bias row.
class PanelCopier {
 public:
  PanelCopier(const Machine& machine, MatrixStack stack);

  const MatrixStack& stack() const { return stack_; }
  size_t panel_size() const { return (stack_.depth() + 1) * width_; }
  size_t panel_count() const { return stack_.starts.size() * across_; }
  size_t matrix_of(size_t panel) const { return panel / across_; }
  size_t columns_of(size_t panel) const {
    return std::min(width_, stack_.columns - first_column(panel));
  }
  size_t first_channel(size_t panel) const {
    return stack_.first_channel(matrix_of(panel)) + first_column(panel);
  }

  void pack(size_t index, const float* matrices, float* panel) const;
  /// Packs, and multiplies each column by its entry in `scales`.
  void pack_scaled(size_t index, const float* matrices, const float* scales, float* panel) const;
  void unpack(size_t index, const float* panel, float* matrices) const {
    simd_->indirect->unpack(rows_of(index), panel, matrices + start_of(index));
  }

 private:
  size_t first_column(size_t panel) const { return panel % across_ * width_; }
  size_t start_of(size_t panel) const {
    return stack_.column_start(matrix_of(panel), first_column(panel));
  }
  PanelRows rows_of(size_t panel) const {
    return {in_matrix_.data(), in_panel_.data(), in_panel_.size(), stack_.column_stride,
            columns_of(panel)};
  }

  const SimdKernels* simd_;
  MatrixStack stack_;
  size_t width_;
  size_t across_;
  bool has_contiguous_columns_;
  std::vector<size_t> in_matrix_;
  std::vector<size_t> in_panel_;
};

}  // namespace tenon::cpu
