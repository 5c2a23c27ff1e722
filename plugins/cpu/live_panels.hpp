// Right-hand matrices that are known only at each run, such as weights in training.
#pragma once

#include "panels.hpp"
#include "simd/region_kernels.hpp"

namespace tenon::cpu {

/// Copies between the floats of a stack and its panels, less their rows of biases.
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

  void pack(size_t index, const float* matrices, float* panel) const {
    kernels_->pack(rows_of(index), matrices + start_of(index), panel);
  }
  void unpack(size_t index, const float* panel, float* matrices) const {
    kernels_->unpack(rows_of(index), panel, matrices + start_of(index));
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

  const RegionKernels* kernels_;
  MatrixStack stack_;
  size_t width_;
  size_t across_;
  std::vector<size_t> in_matrix_;
  std::vector<size_t> in_panel_;
};

/// The weights of a pattern that `has_live_weights`, with its bias, scalars and channel steps.
class LivePanels {
 public:
  LivePanels(const Request& request, MatrixStack stack);

  const PanelCopier& layout() const { return copier_; }
  const float* weights(const RunArgs& args) const { return args.input<float>(weights_); }
  /// For some channels: result = product * scale + shift.
  void find_map(const RunArgs& args, size_t first, size_t count, float* scale, float* shift) const;

  void pack(const RunArgs& args, size_t index, float* panel) const;
  /// In parallel.
  void pack_all(const RunArgs& args, float* panels) const;

 private:
  Machine machine_;
  PanelCopier copier_;
  size_t weights_;
  size_t bias_;
  size_t bias_stride_ = 1;
  std::vector<float> scale_;
  std::vector<float> shift_;
  std::vector<float> bias_scale_;
  std::vector<std::pair<size_t, bool>> scalars_;
};

/// Room for all the panels of a stack. Gives the index to pass to RunArgs::scratch.
Result<size_t> add_panel_scratch(const Request& request, const MatrixStack& stack);

}  // namespace tenon::cpu
