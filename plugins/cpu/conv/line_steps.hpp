// The steps that make up a LinePipeline.
#pragma once

#include "conv/line_pipeline.hpp"
#include "gemm/panels.hpp"
#include "ukernels/conv/kernels.hpp"

namespace tenon::cpu {

/// A convolution or pool of one or two spatial axes, with concrete shapes.
struct LineLayer {
  /// `is_1d` drops the first of two axes, which must then have a size of 1.
  LineLayer(const Request& whole, const Pattern& pattern, bool is_1d);

  /// Whether each line is a single pixel, so that several lines form one row of pixels.
  bool is_1d() const { return x.is_trivial(); }
  bool is_padded() const { return y.is_padded() || x.is_padded(); }
  /// The same layer for an input to which `pad_step` has been applied.
  LineLayer padded() const;
  /// A step for the layer itself, without its function.
  LineStep step(size_t pixel_cycles) const;

  Request request;
  WindowAxis y;  ///< Across the lines.
  WindowAxis x;  ///< Along a line.
  size_t inputs;
  size_t outputs;
};

/// Reads the layer's input from channels-first images, or writes its output to them.
LineStep from_planes_step(const LineLayer& layer);
LineStep to_planes_step(const LineLayer& layer);
/// Multiplies the layer's input by the pattern's `gate`.
LineStep gate_step(const LineLayer& layer);
/// Reads the layer's input from the pattern's `joined`.
LineStep concat_step(const LineLayer& layer);
LineStep pad_step(const LineLayer& layer);

/// The layer must have no padding.
LineStep gemm_step(const LineLayer& layer, const Panels& panels, Activation activation);
/// A depthwise convolution or a pool. `weights` is as in WindowRow.
LineStep channelwise_step(const LineLayer& layer, void (*kernel)(const WindowRow&),
                          Activation activation, const float* weights = nullptr);

}  // namespace tenon::cpu
