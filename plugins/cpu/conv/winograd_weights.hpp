// The transformed weights of Winograd convolution: GEMM panels for each of the 36 positions.
#pragma once

#include "gemm/panel_copier.hpp"
#include "gemm/panels.hpp"
#include "ukernels/conv/kernels.hpp"

namespace tenon::cpu {

inline constexpr size_t winograd_positions = winograd_in * winograd_in;

/// They are four times as large as float32 weights. So they are kept only where they are sure to be
/// used and the weights are not quantised; otherwise each run makes them anew.
class WinogradWeights {
 public:
  /// Transforms the Conv's float32 constant now. The kernel also reads that at run time, for the
  /// tiles that it convolves directly. If it is in a mapped file, it takes no memory until then.
  /// For 16-bit weights, `halves` takes the constant's place.
  static Result<std::shared_ptr<const WinogradWeights>> pack(const Request& request,
                                                             const Panels& halves = {});
  /// For weights that each run transforms.
  WinogradWeights(const Request& request, Panels panels);

  size_t inputs() const { return inputs_; }
  const std::vector<float>& bias() const { return map_.shift; }
  size_t panel_size() const { return (inputs_ + 1) * width_; }
  // The extra row keeps the positions from mapping to the same few cache sets.
  size_t position_size() const { return panel_count_ * panel_size() + width_; }
  size_t plain_panel_size() const { return (9 * inputs_ + 1) * width_; }
  bool is_kept() const { return transformed_ != nullptr; }

  /// The floats of scratch memory that `prepare` needs.
  size_t scratch_floats() const;
  /// Returns the transformed weights for one run.
  const float* prepare(const Machine& machine, float* scratch) const;
  /// Returns a panel of the direct convolution, perhaps in `buffer`. `constant` is the Conv's, if
  /// `is_kept`.
  const float* plain_panel(size_t index, const float* constant, float* buffer) const;

 private:
  void transform(const float* plain, size_t index, float* transformed) const;

  Machine machine_;
  ChannelMap map_;  ///< Its `sources` are valid only while packing.
  size_t inputs_;
  size_t width_;
  size_t panel_count_;
  Panels panels_;
  std::optional<PanelCopier> copier_;
  const float* transformed_ = nullptr;
};

}  // namespace tenon::cpu
