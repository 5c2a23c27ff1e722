// The vectorised inner loops, as a table for each instruction set. They know no graph and no
// threads, take pointers at any float alignment, and read nothing past an operand's end.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>
#include <vector>

namespace tenon::cpu {

/// Applied to results before they are stored. NaN passes through.
struct Clamp {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  float operator()(float x) const { return std::min(std::max(x, low), high); }
};

/// Where sums go: out = clamp(sum + residual). The operands are laid out as `out`, which they may
/// be, or are null.
struct Results {
  Results from(size_t offset) const {
    return {out + offset, residual ? residual + offset : nullptr, mask ? mask + offset : nullptr,
            clamp};
  }

  float* out = nullptr;
  const float* residual = nullptr;
  /// With this, nothing is clamped: a result is zero unless its mask lies between the bounds.
  const float* mask = nullptr;
  Clamp clamp{};
};

/// The rows of a matrix product that one call of the microkernel computes.
inline constexpr size_t gemm_tile_rows = 6;
/// The panels that it takes at once for a single row.
inline constexpr size_t panels_for_one_row = 4;

/// out = clamp(A x B + bias + residual). A row of A is made of runs of consecutive floats, which
/// lets a convolution read its windows where they lie.
struct GemmBlock {
  const float* a;
  const size_t* row_offsets;  ///< Where each row starts, from `a`.
  size_t rows;
  const size_t* run_offsets;  ///< Where each run starts, from its row.
  size_t run_count;
  size_t run_length;
  /// Panels of `panel_width` columns, each a row of biases and then its rows of B.
  const float* panels;
  size_t columns;
  const float* residual;  ///< Laid out as `out`, which it may be; or null.
  float* out;
  size_t out_stride;
  Clamp clamp;
};

/// out = a x B, for one row. One of B's strides is 1.
struct Gemv {
  const float* a;
  const float* b;
  size_t depth;
  size_t columns;
  size_t depth_stride;
  size_t column_stride;
  float* out;
};

/// A panel of weights at their own width. Its rows fall into groups, in which each column has one
/// scale and zero point. A 4-bit row has its left half in the low bits of its bytes.
struct QuantizedPanel {
  const float* bias;
  const float* scales;  ///< A row for each group, as `zeros`.
  const uint8_t* zeros;
  const uint8_t* rows;
  const size_t* group_lengths;
  size_t group_count;
};

struct QuantizedPanelKernels {
  /// Writes the panel as a GemmBlock has it, but with its rows `stride` apart.
  void (*widen)(const QuantizedPanel& panel, float* out, size_t stride);
  /// out = a x panel + bias, for one row and the panel's whole width.
  void (*multiply_row)(const QuantizedPanel& panel, const float* a, float* out);
};

/// The sides of a Winograd tile. It interpolates at 0, +-near, +-far and infinity; these points
/// round less than the usual 1 and 2.
inline constexpr size_t winograd_in = 6;
inline constexpr size_t winograd_out = 4;
inline constexpr double winograd_near = std::numbers::sqrt2 / 2;
inline constexpr double winograd_far = std::numbers::sqrt2;

/// out = clamp(the transform of a tile's products + bias + residual), channels last.
struct WinogradResults {
  const float* products;
  size_t position_stride;
  size_t channels;
  const float* bias;
  const float* residual;  ///< Laid out as `out`, which it may be; or null.
  float* out;
  size_t pixel_stride;
  size_t row_stride;
  size_t rows;  ///< Of the tile, that lie inside the image.
  size_t columns;
  Clamp clamp;
};

/// One axis of a sliding window.
struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
};

/// One output row of an operator that treats each channel of a channels-last image alone.
struct WindowRow {
  WindowAxis y;
  WindowAxis x;
  size_t channels;
  const float* weights;  ///< Depthwise only: a row of biases, then a row for each tap.
  size_t weight_stride;
  bool counts_padding;  ///< Averages only.
  Clamp clamp;
  const float* image;
  int64_t row;
  float* out;
};

enum class Unary {
  clamp,
  leaky_relu,
  sigmoid,
  silu,
  tanh,
  hard_sigmoid,
  hard_swish,
  gelu,
  gelu_tanh,
  erf,
  exp,
  square,
  sqrt,
  reciprocal,
  abs,
  negate,
  count,
};
/// `alpha` and `beta` are the operator's parameters, or the bounds of a clamp. `out` may be `in`.
using UnaryKernel = void (*)(const float* in, float* out, size_t size, float alpha, float beta);

enum class Binary { add, subtract, multiply, divide, minimum, maximum, prelu, count };
struct BinaryOperand {
  const float* data;
  ptrdiff_t row_stride;
  bool repeats;  ///< One number serves a whole row.
};
struct BinaryBlock {
  BinaryOperand a;
  BinaryOperand b;
  float* out;  ///< May be an operand that is not broadcast.
  ptrdiff_t out_stride;
  size_t rows;
  size_t columns;
  Clamp clamp;
};

enum class Reduction { sum, maximum, count };
/// Reduces `depth` rows, `stride` apart, to one of `columns` numbers, and scales it.
struct ReduceBlock {
  const float* in;
  size_t depth;
  size_t stride;
  size_t columns;
  float scale;
  float* out;
};

/// Turns scores into e^(x - the largest x), where x = score * scale + mask, and gives their sum.
struct ScoreRow {
  float* scores;  ///< With room for whole vectors.
  size_t size;
  float scale;
  const float* mask;  ///< If it is null, `shift` stands for all of it.
  float shift;
};

/// out[row * out_stride + column] = in[column * in_stride + row]
struct TransposeBlock {
  const float* in;
  size_t in_stride;
  float* out;
  size_t out_stride;
  size_t rows;
  size_t columns;
};

template <class Enum, class T>
struct Table : std::array<T, static_cast<size_t>(Enum::count)> {
  constexpr T& of(Enum key) { return (*this)[static_cast<size_t>(key)]; }
  constexpr const T& of(Enum key) const { return (*this)[static_cast<size_t>(key)]; }
};

struct IntegerKernels;
struct IndirectKernels;
struct TrainingKernels;

/// No instruction set has wider panels.
inline constexpr size_t max_panel_width = 32;

struct SimdKernels {
  size_t panel_width;
  const IndirectKernels* indirect;
  void (*gemm)(const GemmBlock&);
  void (*gemv)(const Gemv&);
  QuantizedPanelKernels four_bit;
  QuantizedPanelKernels eight_bit;
  void (*winograd_input)(const float* const* pixels, size_t channels, float* out,
                         size_t position_stride);
  void (*winograd_output)(const WinogradResults&);
  void (*depthwise)(const WindowRow&);
  void (*max_pool)(const WindowRow&);
  void (*average_pool)(const WindowRow&);
  Table<Unary, UnaryKernel> unary;
  Table<Binary, void (*)(const BinaryBlock&)> binary;
  Table<Reduction, void (*)(const ReduceBlock&)> reduce;
  void (*softmax)(const float* in, float* out, size_t size);
  float (*exp_scores)(const ScoreRow&);
  void (*transpose)(const TransposeBlock&);
  /// Layer normalisation of one row. `shift` may be null.
  void (*layer_norm)(const float* in, const float* scale, const float* shift, float epsilon,
                     float* out, size_t size);
  const IntegerKernels* integers;
  const TrainingKernels* training;
};

struct SimdTarget {
  std::string_view name;
  const SimdKernels* kernels;
};

/// The instruction sets that were built and that this CPU runs, best first. Never empty.
std::vector<SimdTarget> supported_targets();

}  // namespace tenon::cpu
