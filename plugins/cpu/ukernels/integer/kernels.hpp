// The integer microkernels. Their results are bit-identical on every instruction set.
//
// One kernel accumulates a block of results in a small int32
// buffer, and a second kernel requantises and stores them. See ukernels/kernels.hpp for terms.
#pragma once

#include "ukernels/elementwise/kernels.hpp"
#include "ukernels/kernels.hpp"

namespace tenon::cpu {

enum class Storage { int8, uint8, int16, uint16, int32, float32, count };

/// Per-tensor quantisation parameters: real = scale * (stored - zero). Results saturate to [low,
/// high], which a fused Relu or Clip may narrow.
struct Encoding {
  Storage storage = Storage::float32;
  float scale = 1;
  int32_t zero = 0;
  int32_t low = 0;
  int32_t high = 0;

  bool operator==(const Encoding&) const = default;
};

/// Whether no step of quantised arithmetic with this scale can overflow or underflow.
constexpr bool is_moderate(float scale) { return scale >= 0x1p-30F && scale <= 0x1p30F; }

/// Three encodings with the same 8-bit storage and moderate scales. A scale of b may be negated.
struct BinaryEncodings {
  Encoding a;
  Encoding b;
  Encoding out;
};
using QuantizedBinary = void (*)(const Tile&, const BinaryEncodings&);

/// Input rows, each made of runs of contiguous elements. Offsets count elements.
struct RowRuns {
  const void* data;
  const size_t* row_offsets;
  size_t rows;
  const size_t* run_offsets;  ///< Start of each run, relative to its row.
  size_t run_count;
  size_t run_length;
  size_t readable = 0;  ///< If known, how many elements there are from `data` on.
};

/// Arguments for requantising a block of sums. An int32 output is the sum itself, float32 is sum
/// * multiplier + shift + residual, and other types are round(sum * multiplier) + zero.
struct SumBlock {
  const int32_t* sums;
  size_t sums_stride;
  size_t rows;
  size_t columns;
  /// Integer biases that might overflow int32, one per column. May be null.
  const double* wide_bias;
  /// One per row, or one per column. If both strides equal `columns`, the latter must go on
  /// repeating for two more panels.
  const float* multipliers;
  bool multiplies_by_row;
  const float* shifts;    ///< One per column. May be null.
  const float* residual;  ///< Same layout as `out`. May be null or alias `out`.
  Encoding encoding;
  void* out;
  size_t out_stride;
};

/// Sums the runs of each row (the taps of a window) per channel. It always reads `panel_width`
/// elements of each run, so the input needs that much readable slack.
using WindowKernel = void (*)(const RowRuns& windows, int32_t bias, int32_t* sums);

/// The kernels for one 8- or 16-bit input type.
struct IntegerReaders {
  WindowKernel sums;
  int32_t (*total)(const void* in, size_t size);
};

struct DotKernels;
struct DotOperands;

struct IntegerKernels {
  /// Returns the fastest kernels that are exact on this processor.
  const DotKernels& (*choose_dots)(const DotOperands&);
  Table<Storage, IntegerReaders> readers;
  Table<Storage, void (*)(const SumBlock&)> store_sums;
  /// The float32 entry is null.
  Table<Storage, void (*)(const void* in, const Encoding&, float* out, size_t size)> dequantize;
  /// Only the 8- and 16-bit entries are set.
  Table<Storage, void (*)(const float* in, const Encoding&, void* out, size_t size)> quantize;
  /// The same two with a scale and a zero point for each element, which are float operands.
  Table<Storage, TileKernel> dequantize_each;
  Table<Storage, TileKernel> quantize_each;
  /// Only the 8-bit entries are set.
  Table<Storage, QuantizedBinary> add;
  Table<Storage, QuantizedBinary> multiply;
  /// Returns the minimum and maximum of the input and 0, ignoring NaN.
  Clamp (*range)(const float* in, size_t size);
};

}  // namespace tenon::cpu
