// The float microkernels, with one table of function pointers per instruction set. They are
// single-threaded, accept any float-aligned pointer, and never read past the end of an operand.
//
// Terms used throughout this backend:
// - depth: the K dimension of a GEMM.
// - panel: `panel_width` packed columns of the right-hand matrix (NR in BLIS and XNNPACK).
// - run: a contiguous piece of a row of the left-hand matrix.
// - tap: one position in the window of a convolution or pool.
// - residual: the other operand of a fused Add, with the shape of the output.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace tenon::cpu {

/// Applied to results before they are stored. NaN passes through.
struct Clamp {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();

  float operator()(float x) const { return std::min(std::max(x, low), high); }
};

/// The GEMM epilogue: out = clamp(sum + residual). `residual` and `mask` have the layout of `out`,
/// and may be null or alias it.
struct Results {
  Results from(size_t offset) const {
    return {out + offset, residual ? residual + offset : nullptr, mask ? mask + offset : nullptr,
            clamp};
  }

  float* out = nullptr;
  const float* residual = nullptr;
  /// For a fused ClipGradient: instead of clamping, zero each result whose mask is out of bounds.
  const float* mask = nullptr;
  Clamp clamp{};
};

/// The height of the GEMM microkernel's tile (MR).
inline constexpr size_t gemm_tile_rows = 6;
struct WindowAxis {
  /// How many inputs this many consecutive windows span.
  int64_t reach(int64_t windows) const {
    return (windows - 1) * stride + (kernel - 1) * dilation + 1;
  }
  /// Under `ceil_mode` the last window may reach past the padding.
  int64_t padded_size() const { return std::max(reach(output), pad_before + input); }
  bool is_padded() const { return padded_size() != input; }
  bool is_trivial() const { return input == 1 && output == 1 && !is_padded(); }

  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
};

enum class Unary {
  clamp,
  leaky_relu,
  elu,  ///< beta * x above zero, and alpha * (exp(x) - 1) below it.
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
  floor,
  ceil,
  round,
  sign,
  log,
  log1p,
  expm1,
  softplus,
  mish,
  sin,
  cos,
  asin,
  acos,
  atan,
  tan,
  sinh,
  cosh,
  asinh,
  acosh,
  atanh,
  count,
};
/// `alpha` and `beta` are the operator's parameters, or the bounds of a clamp. `out` may be `in`.
using UnaryKernel = void (*)(const float* in, float* out, size_t size, float alpha, float beta);

enum class Binary { add, multiply, prelu, count };
struct BinaryOperand {
  const float* data;
  ptrdiff_t row_stride;
  bool repeats;  ///< The operand is broadcast along each row.
};
struct BinaryBlock {
  BinaryOperand a;
  BinaryOperand b;
  float* out;  ///< May alias an operand that is not broadcast.
  ptrdiff_t out_stride;
  size_t rows;
  size_t columns;
  Clamp clamp;
};

/// The largest and the mean absolute value in an array. The mean is NaN if any value is.
struct Magnitudes {
  float largest;
  double mean;
};

/// Replaces attention scores with e^(x - max x), where x = score * scale + mask. Returns the sum.
struct ScoreRow {
  float* scores;  ///< Must be padded to a whole number of vectors.
  size_t size;
  float scale;
  const float* mask;  ///< If null, `shift` is added to every score instead.
  float shift;
};

/// out[row * out_stride + column] = in[column * in_stride + row]
struct TransposeBlock {
  const void* in;
  size_t in_stride;
  void* out;
  size_t out_stride;
  size_t rows;
  size_t columns;
  size_t element_size = sizeof(float);  ///< 1, 2, 4 or 8.
};

template <class Enum, class T>
struct Table : std::array<T, static_cast<size_t>(Enum::count)> {
  constexpr T& of(Enum key) { return (*this)[static_cast<size_t>(key)]; }
  constexpr const T& of(Enum key) const { return (*this)[static_cast<size_t>(key)]; }
};

struct ElementwiseKernels;
struct LineKernels;
struct GemmKernels;
struct ConvKernels;
struct IntegerKernels;
struct IndirectKernels;
struct IndexingKernels;
struct SequenceKernels;
struct TrainingKernels;
struct TransformerKernels;

/// The largest `panel_width` of any instruction set.
inline constexpr size_t max_panel_width = 32;

struct SimdKernels {
  size_t panel_width;
  const GemmKernels* products;
  const ConvKernels* conv;
  const IndirectKernels* indirect;
  const IndexingKernels* indexing;
  const SequenceKernels* sequences;
  Table<Unary, UnaryKernel> unary;
  Table<Binary, void (*)(const BinaryBlock&)> binary;
  const ElementwiseKernels* elementwise;
  const LineKernels* lines;
  Magnitudes (*magnitudes)(const float* in, size_t size);
  float (*exp_scores)(const ScoreRow&);
  void (*transpose)(const TransposeBlock&);
  const IntegerKernels* integers;
  const TrainingKernels* training;
  const TransformerKernels* transformer;
};

struct SimdTarget {
  std::string_view name;
  const SimdKernels* kernels;
};

/// The compiled instruction sets that this CPU supports, best first. Never empty.
std::vector<SimdTarget> supported_targets();

}  // namespace tenon::cpu
