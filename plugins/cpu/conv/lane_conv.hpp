// Convolutions whose groups have too few channels to fill a vector. Each vector of results spans
// several groups, or several pixels: see LaneBlock. No weight of zero is added to do that, so a NaN
// or an infinity reaches only the results whose windows hold it.
#pragma once

#include "conv/filter.hpp"
#include "conv/line_steps.hpp"

namespace tenon::cpu {

class LaneConv {
 public:
  LaneConv(const Machine& machine, Node conv, const Filter& filter);

  /// Whether this is faster than the GEMM or the depthwise kernel.
  bool is_best(const Machine& machine, const Filter& filter, size_t run_length) const;
  Status pack(const Request& request, const Filter& filter, const ChannelMap& map);
  /// The layer must have no padding, and must not be a pipeline's first step.
  LineStep step(const LineLayer& layer, Activation activation) const;

 private:
  /// The output channels that share a vector.
  struct Segment {
    size_t channel;
    size_t channels;
    size_t first_input;
    std::array<int32_t, max_panel_width / 2> picks{};
  };

  void convolve_row(LaneBlock block, size_t pixels, const float* residual) const;

  const GemmKernels* kernels_;
  size_t lanes_;
  size_t outputs_;
  size_t pixels_ = 1;  ///< Per vector. If it is more than 1, there is a single segment.
  std::vector<Segment> segments_;
  const float* weights_ = nullptr;
};

}  // namespace tenon::cpu
