// The drivers of the integer microkernels: cache blocking and threading.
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

/// The encoding of the pattern's output. If it is quantised, a fused clamp narrows its range.
Encoding output_encoding(const Pattern& pattern);

/// The operands of one run. The arrays are those of SumBlock and IntegerPanel, but they cover all
/// output channels instead of one panel.
struct IntegerOperands {
  const void* input;
  int32_t input_zero = 0;  ///< The input's zero point. Only IntegerGemm uses it.
  const int8_t* panels = nullptr;
  ByteGemm byte_gemm = nullptr;  ///< Set if the panels are packed for the u8 x s8 kernel.
  const int16_t* weight_zeros = nullptr;
  const int32_t* bias = nullptr;  ///< Null means no bias.
  const double* wide_bias = nullptr;
  const float* multipliers = nullptr;
  bool multiplies_by_row = false;
  const float* shifts = nullptr;
  const float* residual = nullptr;
  void* out;
};

struct IntegerFormats {
  Storage input;
  Encoding output;
  Activation activation{};  ///< Applied only to float results.
};

/// The integer GEMM. It first copies each block of rows to a contiguous buffer (im2col). Without a
/// ByteGemm that buffer is int16, so the input minus its zero point must fit in 16 bits.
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

/// Integer depthwise convolution and pooling: reduces the taps of each window per channel.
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
