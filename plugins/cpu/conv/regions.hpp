// A convolution's output, cut into boxes of pixels that have the same taps inside the input. So no
// padding is copied or multiplied, nor the zeros between the pixels of a strided transposed one.
#pragma once

#include "base/machine.hpp"
#include "base/matrices.hpp"

namespace tenon::cpu {

struct Region {
  /// The pixels of part `band` of `bands`, in multiples of `unit`. The same band of all regions
  /// covers about the same part of the batch.
  WorkRange band(size_t band, size_t bands, size_t unit) const;
  /// Gives the offsets of `count` pixels: of their windows, and of themselves in the output.
  void find_pixels(size_t first, size_t count, size_t* in_input, size_t* in_output) const;

  size_t pixels = 0;
  /// Its runs are the channels of a group at each tap, or single ones if those are few.
  RowLayout windows;
  /// For each run, where its weights start in a panel with a row for each tap and channel.
  std::vector<size_t> run_weights;
  RowLayout results;
  size_t first_result = 0;
};

/// Of channels-last images.
struct ConvolutionShape {
  /// Fails if the lists of offsets, which grow with the square of the window, would be huge.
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
