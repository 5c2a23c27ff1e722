// Splits a convolution's output into regions: rectangles of pixels whose windows have the same taps
// inside the input. This skips the padding, and the zeros that a strided ConvTranspose inserts.
#pragma once

#include "base/machine.hpp"
#include "base/matrices.hpp"

namespace tenon::cpu {

struct Region {
  /// Splits the pixels into `bands` ranges, in multiples of `unit`, and returns range `band`. A
  /// given band covers about the same part of the batch in every region.
  WorkRange band(size_t band, size_t bands, size_t unit) const;
  /// For `count` pixels starting at `first`, writes the offsets of their windows and their outputs.
  void find_pixels(size_t first, size_t count, size_t* in_input, size_t* in_output) const;

  size_t pixels = 0;
  /// Each tap is one run of a group's channels. With few channels, each channel is its own run.
  RowLayout windows;
  /// The offset of each run's weights within a panel, which has a row per tap and channel.
  std::vector<size_t> run_weights;
  RowLayout results;
  size_t first_result = 0;
};

/// The shape of a channels-last convolution.
struct ConvolutionShape {
  /// Fails if the offset lists, which grow with the square of the window size, would be too large.
  Status check_size() const;
  std::vector<Region> regions(size_t panel_width) const;

  size_t images = 1;
  std::vector<WindowAxis> axes;
  size_t inputs = 0;
  size_t outputs = 0;
  size_t groups = 1;
  bool is_transposed = false;
};

}  // namespace tenon::cpu
