#pragma once

#include "gemm/panel_copier.hpp"
#include "gemm/panels.hpp"

namespace tenon::cpu {

/// Packs non-constant weights, as in training, on every run. Folds in the bias and fused scaling.
class DynamicPanels {
 public:
  DynamicPanels(const Request& request, MatrixStack stack);

  const PanelCopier& layout() const { return copier_; }
  const float* weights(const RunArgs& args) const { return args.input<float>(weights_); }
  /// Computes `scale` and `shift`, as in ChannelMap, for `count` channels starting at `first`.
  void find_map(const RunArgs& args, size_t first, size_t count, float* scale, float* shift) const;

  void pack(const RunArgs& args, size_t index, float* panel) const;
  /// Packs every panel, in parallel.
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

/// Reserves scratch memory for panels. Returns the index to pass to RunArgs::scratch.
Result<size_t> add_panel_scratch(const Request& request, size_t floats);

}  // namespace tenon::cpu
