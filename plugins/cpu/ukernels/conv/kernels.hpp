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

/// Along one axis, the taps [begin, end) of a window that are inside the image.
struct WindowTaps {
  WindowTaps(const WindowAxis& axis, int64_t position)
      : origin(position * axis.stride - axis.pad_before),
        begin(before(axis, 0)),
        end(before(axis, axis.input)),
        padded_count(before(axis, axis.input + axis.pad_after)) {}

  /// The number of taps whose input coordinate is below `limit`.
  int64_t before(const WindowAxis& axis, int64_t limit) const {
    const int64_t room = limit - origin;
    if (room <= 0) return 0;
    if (room > (axis.kernel - 1) * axis.dilation) return axis.kernel;
    return axis.dilation == 1 ? room : (room + axis.dilation - 1) / axis.dilation;
  }

  /// What an average divides by.
  int64_t divisor(bool counts_padding) const { return counts_padding ? padded_count : end - begin; }

  int64_t origin;
  int64_t begin;
  int64_t end;
  int64_t padded_count;
};

/// out[row * out_stride + i] is the maximum or the sum, over the terms, of
/// in[row * in_stride + term * term_stride + i]. Only a maximum of integers is clamped at both
/// ends.
struct FoldBlock {
  const void* in;
  size_t in_stride;
  size_t term_stride;
  size_t terms;
  size_t layers = 1;  ///< There are this many sets of terms, `layer_stride` apart.
  size_t layer_stride = 0;
  size_t rows;
  size_t size;
  void* out;
  size_t out_stride;
  Clamp clamp;
  /// If set, each sum is divided by `divisor` * divisors[row * divisor_stride + i].
  const float* divisors = nullptr;
  size_t divisor_stride = 0;
  float divisor = 1;
  /// If set, each `picked` results are these lanes of one vector, and the next vector starts
  /// `pick_step` further on. It is for floats only, and may read a vector past the end of a row.
  const int32_t* picks = nullptr;
  size_t picked = 0;
  size_t pick_step = 0;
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
  std::array<void (*)(const FoldBlock&), 6> maxima;  ///< For each Storage but int32.
  void (*sums)(const FoldBlock&);
};

}  // namespace tenon::cpu
