// Sliding windows over channels-last tensors.
#pragma once

#include "base/matrices.hpp"
#include "base/padder.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// The spatial axes of a specialised convolution or pool, with a fused Pad counted as padding.
std::vector<WindowAxis> window_axes(const Pattern& pattern);
/// Those of a node's own attributes, between images with these spatial extents.
std::vector<WindowAxis> window_axes(Node node, const int64_t* input, const int64_t* output);

/// Images whose windows all lie inside them, which spares a microkernel the border cases. They are
/// a padded copy of the input, or the input itself if that will do.
class PaddedImages {
 public:
  /// `dims` are the input's. `slack` more elements can be read past the end.
  static Result<PaddedImages> create(const Request& request, Dims dims, size_t element_size,
                                     std::vector<WindowAxis> axes, size_t slack = 0);
  /// Of the pattern's input.
  static Result<PaddedImages> create(const Request& request, size_t slack = 0);

  /// A row for each window, and a run of all channels for each tap.
  RowLayout windows() const;
  /// A convolution as a product for each group. Taps that lie side by side make one run.
  GemmBatch convolution(size_t groups, size_t outputs) const;

  /// The border's element is the first bytes of `fill`.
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

/// Runs a float kernel that treats each channel alone over the rows of a one- or two-dimensional
/// image.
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
