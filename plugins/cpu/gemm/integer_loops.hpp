// The loops above the integer microkernels: cache blocking and threads.
#pragma once

#include "base/matrices.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

inline const void* advanced(const void* elements, Storage storage, size_t count) {
  return static_cast<const std::byte*>(elements) + count * size_of(storage);
}
inline void* advanced(void* elements, Storage storage, size_t count) {
  return static_cast<std::byte*>(elements) + count * size_of(storage);
}

/// The encoding of a pattern's output, saturated by its activation if it is quantised.
Encoding output_encoding(const Pattern& pattern);

/// What one run works on. The lists have an entry for each output channel, as a SumBlock and an
/// IntegerPanel describe them for one panel.
struct IntegerOperands {
  const void* input;
  int32_t input_zero = 0;  ///< For products only.
  const int8_t* panels = nullptr;
  ByteGemm byte_gemm = nullptr;  ///< If the panels are laid out for one.
  const int16_t* weight_zeros = nullptr;
  const int32_t* bias = nullptr;  ///< Null for zeros.
  const double* wide_bias = nullptr;
  const float* multipliers = nullptr;
  bool multiplies_by_row = false;
  const float* shifts = nullptr;
  const float* residual = nullptr;
  void* out;
};

/// The two ends of a pass.
struct IntegerFormats {
  Storage input;
  Encoding output;
  Activation activation{};  ///< Applied only to float results.
};

/// Products of integer matrices. Each block of rows is first gathered. Without a ByteGemm it is
/// widened to 16 bits, so the input less its zero point has to fit them.
class IntegerGemm {
 public:
  static Result<IntegerGemm> create(const Request& request, GemmBatch batch,
                                    IntegerFormats formats);

  void run(const RunArgs& args, const IntegerOperands& operands) const;

 private:
  IntegerGemm(const Machine& machine, GemmBatch batch, IntegerFormats formats);

  void run_block(size_t index, const IntegerOperands& operands, int16_t* widened) const;

  Machine machine_;
  GemmBatch batch_;
  IntegerFormats formats_;
  size_t rows_;
  size_t panel_count_;
  size_t row_blocks_ = 1;
  size_t column_blocks_ = 1;
  size_t block_cycles_ = 0;
  size_t widened_size_ = 0;
  size_t scratch_ = 0;
};

/// Combines the runs of each row channel by channel, for depthwise convolutions and pools.
class IntegerWindows {
 public:
  /// How many elements past the input's end must be readable.
  static size_t slack(const Machine& machine, size_t channels) {
    return round_up(channels, machine.simd->panel_width) - channels;
  }

  IntegerWindows(const Machine& machine, RowLayout windows, WindowKernel IntegerReaders::* kernel,
                 IntegerFormats formats);

  void run(const IntegerOperands& operands) const;

 private:
  Machine machine_;
  RowLayout windows_;
  WindowKernel kernel_;
  IntegerFormats formats_;
};

}  // namespace tenon::cpu
