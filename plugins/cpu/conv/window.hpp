// Sliding windows over channels-last tensors.
#pragma once

#include "base/matrices.hpp"
#include "base/padder.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// The spatial axes of a convolution or pool with concrete shapes, including a fused Pad.
std::vector<WindowAxis> window_axes(const Pattern& pattern);
/// The same from the node's attributes alone, given the spatial sizes of its input and output.
std::vector<WindowAxis> window_axes(Node node, const int64_t* input, const int64_t* output);

/// The windows over images that have no padding left to add.
struct Windows {
  /// One row per window, with one run per tap. `joins_taps` merges runs that are contiguous.
  RowLayout layout(size_t run_length, bool joins_taps) const;
  RowLayout layout() const { return layout(dims.back(), false); }
  /// The convolution as one implicit GEMM per group.
  GemmBatch convolution(size_t groups, size_t outputs) const;

  Dims dims;
  std::vector<WindowAxis> axes;
};

/// An input with explicit padding, so that microkernels need no border checks. It is a padded copy
/// in scratch memory, or the input itself if no padding is needed.
class PaddedImages {
 public:
  /// `dims` is the input's shape. `slack` extra elements will be readable past the end.
  static Result<PaddedImages> create(const Request& request, Dims dims, size_t element_size,
                                     std::vector<WindowAxis> axes, size_t slack = 0);
  /// The same for the pattern's input.
  static Result<PaddedImages> create(const Request& request, size_t slack = 0);

  const Windows& windows() const { return windows_; }

  /// Returns the padded images. The padding value is the first `element_size` bytes of `fill`.
  const void* prepare(const RunArgs& args, const void* input, uint64_t fill) const;

 private:
  PaddedImages(const Machine& machine, Dims dims, std::vector<WindowAxis> axes)
      : machine_(machine), windows_{std::move(dims), std::move(axes)} {}

  Machine machine_;
  Windows windows_;
  std::optional<Padder> padder_;
  size_t scratch_ = 0;
};

}  // namespace tenon::cpu
