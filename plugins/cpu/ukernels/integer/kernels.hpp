// The vectorised inner loops on integers. Every instruction set gives the same bits.
//
// Sums are made a panel at a time: `panel_width` columns, or channels, of some rows. They pass
// through a small buffer of int32, from which a second kernel rescales and stores them.
#pragma once

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

enum class Storage { int8, uint8, int16, uint16, int32, float32, count };

/// How a tensor holds real numbers: real = scale * (stored - zero). Results are saturated to
/// [low, high], which a fused activation may narrow.
struct Encoding {
  Storage storage = Storage::float32;
  float scale = 1;
  int32_t zero = 0;
  int32_t low = 0;
  int32_t high = 0;

  bool operator==(const Encoding&) const = default;
};

/// Rows that are made of runs of consecutive elements. Offsets count elements.
struct RowRuns {
  const void* data;
  const size_t* row_offsets;
  size_t rows;
  const size_t* run_offsets;  ///< From the row's start.
  size_t run_count;
  size_t run_length;
};

/// One panel of weights. Each pointer leads to entries for a whole panel's width.
struct IntegerPanel {
  /// Laid out as [depth / 2, column, 2], rounded up. For a ByteGemm: the sum of each column as
  /// an int32, and then [depth / 4, column, 4].
  const int8_t* weights;
  /// Each column's zero point, twice; or null for zeros.
  const int16_t* zeros;
  /// What each column's sum starts from.
  const int32_t* bias;
};

/// Turns a panel of sums into results. An int32 is the sum itself, a float32 is
/// sum * multiplier + shift + residual, and the others are round(sum * multiplier) + zero.
struct SumBlock {
  const int32_t* sums;
  size_t rows;
  size_t columns;
  /// Whole numbers, added to the sums without overflow. For a whole panel's width, or null.
  const double* wide_bias;
  const float* multipliers;  ///< For a whole panel's width, or for each row.
  bool multiplies_by_row;
  const float* shifts;    ///< For a whole panel's width, or null.
  const float* residual;  ///< Laid out as `out`, which it may be; or null.
  Encoding encoding;
  void* out;
  size_t out_stride;
};

/// Combines the runs of each row, channel by channel. It reads a whole panel's width of each run,
/// whatever the run's length.
using WindowKernel = void (*)(const RowRuns& windows, const IntegerPanel& panel, int32_t* sums);

/// The kernels that read 8- or 16-bit integers of one type.
struct IntegerReaders {
  /// Writes each row less `zero` as int16, padded with a zero to an even length.
  void (*widen_rows)(const RowRuns& rows, int32_t zero, int16_t* out);
  WindowKernel weighted_sums;
  WindowKernel sums;
  WindowKernel maxima;  ///< The bias is added to them.
  int32_t (*total)(const void* in, size_t size);
};

/// Multiplies rows from `gather_bytes`, less `zero`, by a whole panel whose zero points are 0.
/// `depth` is a multiple of 4.
using ByteGemm = void (*)(const uint8_t* a, size_t rows, size_t depth, int32_t zero,
                          const IntegerPanel& panel, int32_t* sums);

struct IntegerKernels {
  /// Null unless this CPU has one that is exact, given whether all weights are within 64 of zero.
  ByteGemm (*byte_gemm)(bool has_7_bit_weights);
  /// Writes each row with the bits of `flip` inverted, padded with zeros to a multiple of 4.
  void (*gather_bytes)(const RowRuns& rows, uint8_t flip, uint8_t* out);
  /// Multiplies rows from `widen_rows` by the first `columns` of a panel.
  void (*multiply)(const int16_t* a, size_t rows, size_t pairs, const IntegerPanel& panel,
                   size_t columns, int32_t* sums);
  Table<Storage, IntegerReaders> readers;
  Table<Storage, void (*)(const SumBlock&)> store_sums;
  /// Not for float32.
  Table<Storage, void (*)(const void* in, const Encoding&, float* out, size_t size)> dequantize;
  /// For 8 and 16 bits.
  Table<Storage, void (*)(const float* in, const Encoding&, void* out, size_t size)> quantize;
  /// The least interval that holds zero and all of the numbers but NaN.
  Clamp (*range)(const float* in, size_t size);
};

}  // namespace tenon::cpu
