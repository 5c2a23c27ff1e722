// The integer microkernels. Their results are bit-identical on every instruction set.
//
// One kernel accumulates `panel_width` columns (or channels) of a few rows into a small int32
// buffer, and a second kernel requantises and stores them. See ukernels/kernels.hpp for terms.
#pragma once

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

/// Input rows, each made of runs of contiguous elements. Offsets count elements.
struct RowRuns {
  const void* data;
  const size_t* row_offsets;
  size_t rows;
  const size_t* run_offsets;  ///< Start of each run, relative to its row.
  size_t run_count;
  size_t run_length;
};

/// One panel of weights. Each array covers all `panel_width` columns.
struct IntegerPanel {
  /// Laid out as [ceil(depth / 2), column, 2]. For a ByteGemm, the int32 sum of each column comes
  /// first, followed by [ceil(depth / 4), column, 4].
  const int8_t* weights;
  /// Each column's zero point, stored twice in a row. Null if all are 0.
  const int16_t* zeros;
  const int32_t* bias;
};

/// Arguments for requantising one panel of sums. An int32 output is the sum itself, float32 is sum
/// * multiplier + shift + residual, and other types are round(sum * multiplier) + zero.
struct SumBlock {
  const int32_t* sums;
  size_t rows;
  size_t columns;
  /// Integer biases that might overflow int32, one per panel column. May be null.
  const double* wide_bias;
  const float* multipliers;  ///< One per panel column, or one per row.
  bool multiplies_by_row;
  const float* shifts;    ///< One per panel column. May be null.
  const float* residual;  ///< Same layout as `out`. May be null or alias `out`.
  Encoding encoding;
  void* out;
  size_t out_stride;
};

/// Reduces the runs of each row (the taps of a window) per channel. It always reads `panel_width`
/// elements of each run, so the input needs that much readable slack.
using WindowKernel = void (*)(const RowRuns& windows, const IntegerPanel& panel, int32_t* sums);

/// The kernels for one 8- or 16-bit input type.
struct IntegerReaders {
  /// Copies the rows to int16, subtracting `zero`, and pads each with 0 to an even length.
  void (*widen_rows)(const RowRuns& rows, int32_t zero, int16_t* out);
  WindowKernel weighted_sums;
  WindowKernel sums;
  WindowKernel maxima;  ///< Adds the bias to each maximum.
  int32_t (*total)(const void* in, size_t size);
};

/// The u8 x s8 GEMM: multiplies rows from `gather_bytes`, whose zero point is `zero`, by a full
/// panel whose zero points are 0. `depth` is a multiple of 4.
using ByteGemm = void (*)(const uint8_t* a, size_t rows, size_t depth, int32_t zero,
                          const IntegerPanel& panel, int32_t* sums);

struct IntegerKernels {
  /// Returns null unless this CPU can run it exactly. 7-bit weights lie in [-64, 64].
  ByteGemm (*byte_gemm)(bool has_7_bit_weights);
  /// Copies the rows, XORing each byte with `flip`, and pads each with zeros to a multiple of 4.
  void (*gather_bytes)(const RowRuns& rows, uint8_t flip, uint8_t* out);
  /// Multiplies rows from `widen_rows` by the first `columns` of a panel.
  void (*multiply)(const int16_t* a, size_t rows, size_t pairs, const IntegerPanel& panel,
                   size_t columns, int32_t* sums);
  Table<Storage, IntegerReaders> readers;
  Table<Storage, void (*)(const SumBlock&)> store_sums;
  /// The float32 entry is null.
  Table<Storage, void (*)(const void* in, const Encoding&, float* out, size_t size)> dequantize;
  /// Only the 8- and 16-bit entries are set.
  Table<Storage, void (*)(const float* in, const Encoding&, void* out, size_t size)> quantize;
  /// Returns the minimum and maximum of the input and 0, ignoring NaN.
  Clamp (*range)(const float* in, size_t size);
};

}  // namespace tenon::cpu
