#include "gemm/panel_copier.hpp"

#include <algorithm>
#include <numeric>

namespace tenon::cpu {

PanelCopier::PanelCopier(const Machine& machine, MatrixStack stack)
    : simd_(machine.simd),
      stack_(std::move(stack)),
      width_(machine.simd->panel_width),
      across_(divide_up(stack_.columns, width_)),
      in_panel_(stack_.depth()) {
  std::iota(in_panel_.begin(), in_panel_.end(), 0);
  has_contiguous_columns_ = stack_.column_stride > 1 && in_panel_ == stack_.depth_offsets;
  if (!std::ranges::is_sorted(stack_.depth_offsets))
    std::ranges::sort(in_panel_, {}, [&](size_t row) { return stack_.depth_offsets[row]; });
  for (size_t& row : in_panel_) {
    in_matrix_.push_back(stack_.depth_offsets[row]);
    row = (row + 1) * width_;
  }
}

void PanelCopier::pack(size_t index, const float* matrices, float* panel) const {
  if (has_contiguous_columns_ && columns_of(index) == width_) {
    simd_->transpose({matrices + start_of(index), stack_.column_stride, panel + width_, width_,
                      stack_.depth(), width_});
  } else {
    simd_->indirect->pack(rows_of(index), matrices + start_of(index), panel);
  }
}

void PanelCopier::pack_scaled(size_t index, const float* matrices, const float* scales,
                              float* panel) const {
  pack(index, matrices, panel);
  const size_t columns = columns_of(index);
  if (std::all_of(scales, scales + columns, [](float factor) { return factor == 1; })) return;
  const auto stride = static_cast<ptrdiff_t>(width_);
  simd_->binary.of(Binary::multiply)({.a = {panel + width_, stride, false},
                                      .b = {scales, 0, false},
                                      .out = panel + width_,
                                      .out_stride = stride,
                                      .rows = stack_.depth(),
                                      .columns = columns});
}

}  // namespace tenon::cpu
