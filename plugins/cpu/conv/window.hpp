// Sliding windows over channels-last tensors.
#pragma once

#include "base/matrices.hpp"
#include "base/padder.hpp"
#include "fusion/operators.hpp"
#include "ukernels/conv/kernels.hpp"

namespace tenon::cpu {

/// The spatial axes of a convolution or pool with concrete shapes, including a fused Pad.
std::vector<WindowAxis> window_axes(const Pattern& pattern);
/// The same from the node's attributes alone, given the spatial sizes of its input and output.
std::vector<WindowAxis> window_axes(Node node, const int64_t* input, const int64_t* output);

/// An input with explicit padding, so that microkernels need no border checks. It is a padded copy
/// in scratch memory, or the input itself if no padding is needed.
class PaddedImages {
 public:
  /// `dims` is the input's shape. `slack` extra elements will be readable past the end.
  static Result<PaddedImages> create(const Request& request, Dims dims, size_t element_size,
                                     std::vector<WindowAxis> axes, size_t slack = 0);
  /// The same for the pattern's input.
  static Result<PaddedImages> create(const Request& request, size_t slack = 0);

  /// One row per window, with one run of all channels per tap.
  RowLayout windows() const;
  /// The convolution as one implicit GEMM per group. Contiguous taps are merged into one run.
  GemmBatch convolution(size_t groups, size_t outputs) const;

  /// Returns the padded images. The padding value is the first `element_size` bytes of `fill`.
  const void* prepare(const RunArgs& args, const void* input, uint64_t fill) const;

 private:
  PaddedImages(const Machine& machine, Dims dims, std::vector<WindowAxis> axes)
      : machine_(machine), dims_(std::move(dims)), axes_(std::move(axes)) {}

  RowLayout windows(size_t run_length, bool joins_taps) const;

  Machine machine_;
  Dims dims_;
  std::vector<WindowAxis> axes_;
  std::optional<Padder> padder_;
  size_t scratch_ = 0;
};

/// Runs a float depthwise or pooling microkernel over the rows of 1-D or 2-D images, in parallel.
class Channelwise {
 public:
  Channelwise(const Request& request, void (*kernel)(const WindowRow&));

  /// `weights` and their stride are as in WindowRow.
  Status operator()(const RunArgs& args, const float* weights = nullptr,
                    size_t weight_stride = 0) const;

 private:
  Machine machine_;
  void (*kernel_)(const WindowRow&);
  Activation activation_;
  size_t input_;
  size_t images_;
  WindowRow job_{};
};

}  // namespace tenon::cpu
