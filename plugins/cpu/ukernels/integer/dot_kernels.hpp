// Integer GEMM and depthwise convolution. Both are built on one instruction: the dot product of the
// terms in a 32-bit word, which are four bytes or two int16, added to an int32 sum. The sums may
// wrap around on the way, but callers make sure that the final ones fit.
#pragma once

#include <functional>

#include "ukernels/integer/kernels.hpp"

namespace tenon::cpu {

/// How many elements past the end of a buffer these kernels may read or write.
inline constexpr size_t integer_slack = 2 * max_panel_width;

/// sums = (A - input_zero) x (B - weight_zeros) + bias.
struct IntegerBlock {
  const void* a;  ///< Contiguous rows from DotKernels::gather.
  size_t rows;
  size_t depth;
  size_t words;  ///< How many of each row to multiply, padding included.
  size_t row_words;
  /// Each panel has the int32 sum of each column, and then int8 weights as [word, column, term].
  const int8_t* panels;
  size_t panel_size;
  size_t columns;
  const int32_t* bias;
  const int32_t* weight_zeros;  ///< One per column. Null if all are 0.
  int32_t input_zero;           ///< As `gather` returned it.
  int32_t* row_sums;            ///< Scratch: half a panel's width for each row.
  /// Whole vectors are stored, row after row. So the stride may be `columns` if those are a
  /// multiple of the lanes or at most three vectors, and must otherwise be rounded up.
  int32_t* sums;
  size_t sums_stride;
};

/// Word i holds element i of each of `terms` arrays, which are `term_stride` apart.
struct Interleaving {
  const void* in;
  size_t term_stride;
  size_t terms;
  size_t size;
  int32_t* words;
};

/// sums[pixel][c] = bias[c] + the sum over the taps of words[pixel][tap][c] . weights[tap][c]
struct DepthwiseBlock {
  const int32_t* words;
  size_t pixels;
  size_t pixel_stride;
  const size_t* tap_offsets;
  size_t taps;
  size_t channels;
  const int32_t* weights;
  const int32_t* bias;
  int32_t* sums;
  size_t rows;  ///< Of pixels. If there are several, their sums must not overlap.
  size_t row_stride;
  size_t sums_stride;
};

constexpr size_t excess_words(size_t words) { return words + words / 32 + 3 * integer_slack; }

struct DotKernels {
  /// What `interleave` adds to the elements of this type, to suit the instruction's signedness.
  int32_t shift_of(Storage input) const {
    if (terms == 2 || (input == Storage::int8) == takes_signed_bytes) return 0;
    return takes_signed_bytes ? -128 : 128;
  }

  size_t terms;
  size_t depth_unit;  ///< The depth is padded with zeros to a multiple of this.
  bool takes_signed_bytes;
  size_t tile_rows;
  bool keeps_excess;  ///< If so, `gather` writes to a buffer of `excess_words` after the rows.
  /// im2col: makes the rows contiguous, and returns their new zero point.
  int32_t (*gather)(const RowRuns& rows, Storage input, int32_t zero, size_t depth_unit, void* out);
  void (*multiply)(const IntegerBlock&);
  void (*interleave)(const Interleaving&, Storage input);
  void (*depthwise)(const DepthwiseBlock&);
};

/// What decides which instruction gives exact sums.
struct DotOperands {
  bool are_bytes;
  /// Whether few inputs will be in the upper half of their range. Set it only for a GEMM.
  bool are_inputs_mostly_small;
  bool may_use_dot_products;
  /// Whether all weights lie in [-64, 64]. It is called only if that matters.
  std::function<bool()> have_7_bit_weights;
};

}  // namespace tenon::cpu
