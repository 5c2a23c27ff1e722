// Winograd, depthwise convolution and pooling. The rules and terms of ukernels/kernels.hpp apply.
#pragma once

#include <numbers>

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// Tile sizes of Winograd F(4x4, 3x3). Its interpolation points are 0, +-near, +-far and infinity,
/// which give less rounding error than the usual +-1 and +-2.
inline constexpr size_t winograd_in = 6;
inline constexpr size_t winograd_out = 4;
inline constexpr double winograd_near = std::numbers::sqrt2 / 2;
inline constexpr double winograd_far = std::numbers::sqrt2;

/// Arguments of the filter transform, for the rows of weights of one GEMM panel. Each of the 36
/// positions gets a row for each input channel.
struct WinogradFilter {
  const float* weights;
  size_t channels;
  float* out;
  size_t position_stride;
};

/// Arguments of the input transform, which writes each of the 36 positions `position_stride` apart.
struct WinogradTile {
  std::array<const float*, winograd_in * winograd_in> pixels;
  size_t channels;
  float* out;
  size_t position_stride;
};

/// Arguments of the output transform: out = clamp(transform(products) + bias + residual).
struct WinogradResults {
  const float* products;
  size_t position_stride;
  size_t channels;
  const float* bias;
  const float* residual;  ///< Same layout as `out`. May be null or alias `out`.
  float* out;
  size_t pixel_stride;
  size_t row_stride;
  size_t rows;  ///< How many of the tile's rows are inside the image.
  size_t columns;
  Clamp clamp;
};

/// One output row of a depthwise convolution or a pool, on a channels-last image.
struct WindowRow {
  WindowAxis y;
  WindowAxis x;
  size_t channels;
  const float* weights;  ///< Depthwise only: a row of biases, then a row for each tap.
  bool counts_padding;   ///< AveragePool's count_include_pad.
  Clamp clamp;
  const float* image;
  int64_t row;
  float* out;
};

struct ConvKernels {
  void (*winograd_filter)(const WinogradFilter&);
  /// Returns whether the sum of squares of the tile is finite, and at most `ratio` times that of
  /// each of the `samples` among its pixels.
  bool (*winograd_input)(const WinogradTile&, const std::array<const float*, 4>& samples,
                         float ratio);
  void (*winograd_output)(const WinogradResults&);
  void (*depthwise)(const WindowRow&);
  void (*max_pool)(const WindowRow&);
  void (*average_pool)(const WindowRow&);
};

}  // namespace tenon::cpu
