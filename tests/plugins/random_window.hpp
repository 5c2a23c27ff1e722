#pragma once

#include <random>

#include "support/network.hpp"

namespace tenon::test {

/// A random convolution or pool window with one to three axes, and an input size that it fits in.
struct RandomWindow {
  RandomWindow(uint32_t seed, int64_t most_axes) : random(seed) {
    const int64_t axes = pick({2, 2, 2, 1, most_axes});
    Dims strides;
    Dims dilations;
    Dims pads(2 * axes);
    for (int64_t axis = 0; axis < axes; ++axis) {
      kernel.push_back(pick({1, 2, 3, 3, 5}));
      strides.push_back(pick({1, 1, 2, 3}));
      dilations.push_back(pick({1, 1, 1, 2}));
      pads[axis] = pick({0, 1, 2}) % kernel.back();
      pads[axes + axis] = pick({0, 1, 2}) % kernel.back();
      size.push_back((kernel.back() - 1) * dilations.back() + pick({1, 2, 6, axes == 3 ? 3 : 15}));
    }
    attributes = {
        {"kernel_shape", kernel}, {"strides", strides}, {"dilations", dilations}, {"pads", pads}};
  }

  int64_t pick(const Dims& choices) { return choices[random() % choices.size()]; }
  Dims image(int64_t batch, int64_t channels) const { return with_front(size, batch, channels); }
  Dims filter(int64_t first, int64_t second) const { return with_front(kernel, first, second); }
  Dims channels_last(int64_t batch, int64_t channels) const {
    Dims dims = size;
    dims.insert(dims.begin(), batch);
    dims.push_back(channels);
    return dims;
  }
  static Dims with_front(Dims dims, int64_t first, int64_t second) {
    dims.insert(dims.begin(), {first, second});
    return dims;
  }

  std::mt19937 random;
  Dims kernel;
  Dims size;
  Attributes attributes;
};

}  // namespace tenon::test
