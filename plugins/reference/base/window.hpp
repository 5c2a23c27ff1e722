// The geometry of convolutions and pools. A pixel is an index into the flattened spatial axes, and
// a tap is one into the flattened kernel.
#pragma once

#include <tenon/cpp/graph.hpp>

#include "base/iteration.hpp"

namespace tenon::reference {

/// The shape of a batch of images, channels-first or channels-last according to the operator.
struct Images {
  Images(Node node, Value value);
  Images(DimsView dims, bool has_channels_last);

  /// All the channels of one pixel.
  Range pixel(int64_t image, int64_t index) const {
    const int64_t start = image * pixels * channels;
    return channels_last ? Range{start + index * channels, channels, 1}
                         : Range{start + index, channels, pixels};
  }

  bool channels_last;
  int64_t count;
  int64_t channels;
  Dims space;
  int64_t pixels;
};

class Window {
 public:
  /// Forward windows slide over the input. Transposed ones (ConvTranspose) slide over the output.
  enum class Direction { forward, transposed };

  Window(Node node, const Images& input, const Images& output, Direction direction);

  /// Calls `visit(input pixel, tap)` for each input pixel that contributes to `output_pixel`.
  template <class Visit>
  void for_each_tap(int64_t output_pixel, const Visit& visit) const {
    descend(0, output_pixel, 0, 0, visit);
  }

  /// Adds a tap's input coordinates, which may be outside the image, to `position`. Forward only.
  void add_tap_position(int64_t output_pixel, int64_t tap, double* position) const;

  /// How many of the window's taps are on the input or its padding. Forward only.
  double padded_tap_count(int64_t output_pixel) const;

 private:
  struct Axis {
    int64_t coordinate(int64_t output_pixel) const { return output_pixel / pitch % output; }
    /// The taps of a window at `origin` that fall on [0, `extent`).
    Range taps_within(int64_t origin, int64_t extent) const;

    int64_t input, output, pitch;
    int64_t kernel, stride, dilation, before, after;
  };

  template <class Visit>
  void descend(size_t depth, int64_t output_pixel, int64_t pixel, int64_t tap,
               const Visit& visit) const {
    if (depth == axes_.size()) return visit(pixel, tap);
    const Axis& axis = axes_[depth];
    const int64_t at = axis.coordinate(output_pixel);
    const auto enter = [&](int64_t index, int64_t k) {
      descend(depth + 1, output_pixel, pixel * axis.input + index, tap * axis.kernel + k, visit);
    };
    if (direction_ == Direction::forward) {
      const int64_t origin = at * axis.stride - axis.before;
      const Range taps = axis.taps_within(origin, axis.input);
      for (int64_t i = 0; i < taps.count; ++i)
        enter(origin + taps.at(i) * axis.dilation, taps.at(i));
      return;
    }
    for (int64_t k = 0; k < axis.kernel; ++k) {
      const int64_t origin = at + axis.before - k * axis.dilation;
      if (origin >= 0 && origin % axis.stride == 0 && origin / axis.stride < axis.input)
        enter(origin / axis.stride, k);
    }
  }

  std::vector<Axis> axes_;
  Direction direction_;
};

}  // namespace tenon::reference
