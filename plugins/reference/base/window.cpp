#include "base/window.hpp"

#include <algorithm>

namespace tenon::reference {

Images::Images(Node node, Value value)
    : Images(value.dims(), node.op().ends_with("ChannelsLast")) {}

Images::Images(DimsView dims, bool has_channels_last)
    : channels_last(has_channels_last),
      count(dims.front()),
      channels(channels_last ? dims.back() : dims[1]),
      space(dims.subspan(channels_last ? 1 : 2, dims.size() - 2).to_vector()),
      pixels(element_count(space)) {}

Window::Window(Node node, const Images& input, const Images& output, Direction direction)
    : direction_(direction) {
  const size_t rank = input.space.size();
  const Dims pitches = dense_strides(output.space);
  for (size_t axis = 0; axis < rank; ++axis)
    axes_.push_back({.input = input.space[axis],
                     .output = output.space[axis],
                     .pitch = pitches[axis],
                     .kernel = node.integers("kernel_shape")[axis],
                     .stride = node.integers("strides")[axis],
                     .dilation = node.integers("dilations")[axis],
                     .before = node.integers("pads")[axis],
                     .after = node.integers("pads")[rank + axis]});
}

void Window::add_tap_position(int64_t output_pixel, int64_t tap, double* position) const {
  for (size_t depth = axes_.size(); depth-- > 0; tap /= axes_[depth].kernel) {
    const Axis& axis = axes_[depth];
    const int64_t origin = axis.coordinate(output_pixel) * axis.stride - axis.before;
    const int64_t index = origin + tap % axis.kernel * axis.dilation;
    position[depth] += static_cast<double>(index);
  }
}

double Window::padded_tap_count(int64_t output_pixel) const {
  double count = 1;
  for (const Axis& axis : axes_) {
    const int64_t origin = axis.coordinate(output_pixel) * axis.stride;
    count *=
        static_cast<double>(axis.taps_within(origin, axis.before + axis.input + axis.after).count);
  }
  return count;
}

Range Window::Axis::taps_within(int64_t origin, int64_t extent) const {
  const auto taps_below = [&](int64_t limit) {
    return std::clamp<int64_t>((limit - origin + dilation - 1) / dilation, 0, kernel);
  };
  const int64_t first = taps_below(0);
  return {first, taps_below(extent) - first};
}

}  // namespace tenon::reference
