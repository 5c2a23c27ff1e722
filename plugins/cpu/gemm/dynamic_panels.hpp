// Right-hand matrices that are known only at each run, such as weights in training.
#pragma once

#include "gemm/panel_copier.hpp"
#include "gemm/panels.hpp"

namespace tenon::cpu {

/// The weights of a pattern that `has_dynamic_weights`, with its bias, scalars and channel steps.
class DynamicPanels {
 public:
  DynamicPanels(const Request& request, MatrixStack stack);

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
