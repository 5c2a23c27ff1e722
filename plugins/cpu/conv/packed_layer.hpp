#pragma once

#include "conv/lane_conv.hpp"

namespace tenon::cpu {

/// A float pool, or a convolution whose constant weights are packed for the kernel that suits it.
class PackedLayer {
 public:
  /// Whether each output channel reads one input channel, over one or two spatial axes.
  static bool is_channelwise(Node conv);
  static Result<PackedLayer> pack(const Request& request);

  /// Null unless the kernel is the GEMM.
  const Panels* panels() const { return panels_ ? &*panels_ : nullptr; }
  void add_steps(const LineLayer& layer, Activation activation, std::vector<LineStep>& steps) const;

 private:
  std::optional<Panels> panels_;
  std::optional<LaneConv> lanes_;
  const float* depthwise_ = nullptr;
};

}  // namespace tenon::cpu
