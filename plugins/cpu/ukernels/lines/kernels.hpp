// Microkernels that work along one axis. A line is the elements that differ only along that axis.
#pragma once

#include "ukernels/elementwise/kernels.hpp"

namespace tenon::cpu {

/// `count` lines of `depth` elements. They are dense rows, or else adjacent columns.
struct LineBlock {
  /// The most lines that a kernel other than a reduction takes.
  static constexpr size_t max_count = 256;

  bool are_rows() const { return stride == 0; }

  const void* in;
  void* out;  ///< One result for each line, or lines that are laid out like the input's.
  size_t depth;
  size_t count;
  size_t stride = 0;      ///< Between the elements of a column. 0 for rows.
  size_t out_stride = 0;  ///< The same for the output's columns.
};
using LineKernel = void (*)(const LineBlock&);

enum class Reduction { sum, product, maximum, minimum, count };

/// The mean is held as an estimate and a correction, because rounding it to one float32 would swamp
/// a variance that is small beside it. A constant line has that value, 0 and 0.
struct Moments {
  float estimate;
  float correction;
  float variance;
};

/// y = (x - mean) / sqrt(variance + epsilon) * scale + shift, with a scale and a shift of `depth`.
struct Standardization {
  const Moments* moments;  ///< One for each row.
  float epsilon;
  const float* scale;
  const float* shift;  ///< May be null.
};

struct LineKernels {
  /// Null for the types that must be widened first.
  Table<Reduction, ByElement<LineKernel>> reduce;
  /// Sums bytes into int32, which must not overflow. Null for other types.
  ByElement<LineKernel> widening_sums;
  /// Writes as int64 where each line first or last has its element of `wanted`. NaN equals NaN.
  ByElement<void (*)(const LineBlock&, const void* wanted, bool takes_last)> find;
  /// Cumulative sums and products. Floats accumulate in double precision.
  Table<Reduction, ByElement<void (*)(const LineBlock&, bool is_reversed, bool is_exclusive)>> scan;
  LineKernel softmax;
  LineKernel log_softmax;
  /// Takes rows only. It computes in double precision, with the same bits on every instruction set,
  /// in a buffer with room for all the elements.
  void (*precise_softmax)(const LineBlock&, bool is_log, double* buffer);
  /// Writes Moments. Without centring, the mean is taken to be 0.
  void (*moments)(const LineBlock&, bool centres);
  /// Takes rows only.
  void (*standardize)(const LineBlock&, const Standardization&);
};

}  // namespace tenon::cpu
