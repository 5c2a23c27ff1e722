// The drivers of the integer microkernels: cache blocking and threading.
#pragma once

#include "base/matrices.hpp"
#include "fusion/operators.hpp"
#include "ukernels/integer/dot_kernels.hpp"

namespace tenon::cpu {

inline const void* advanced(const void* elements, Storage storage, size_t count) {
  return static_cast<const std::byte*>(elements) + count * size_of(storage);
}
inline void* advanced(void* elements, Storage storage, size_t count) {
  return static_cast<std::byte*>(elements) + count * size_of(storage);
}

/// The encoding of the pattern's output. If it is quantised, a fused clamp narrows its range.
Encoding output_encoding(const Pattern& pattern);

/// The operands of one run. The arrays are those of SumBlock and IntegerBlock, but they cover all
/// output channels.
struct IntegerOperands {
  const void* input;
  int32_t input_zero = 0;
  const int8_t* panels = nullptr;
  const int32_t* weight_zeros = nullptr;
  const int32_t* bias = nullptr;  ///< Null means no bias.
  const double* wide_bias = nullptr;
  bool may_overflow = false;  ///< If so, the sums are added up in parts, to `wide_bias`.
  const float* multipliers = nullptr;
  const float* shifts = nullptr;
  const float* residual = nullptr;
  void* out;
};

struct IntegerFormats {
  /// Requantises a block of sums for `operands.out`, from output `channel` and offset `at` on.
  void store(const SimdKernels& simd, const IntegerOperands& operands, SumBlock block,
             size_t channel, size_t at) const;

  Storage input;
  Encoding output;
  Activation activation{};  ///< Applied only to float results.
};

/// The integer GEMM. It first copies each block of rows to a contiguous buffer (im2col). For pairs
/// that buffer is int16, so the input minus its zero point must fit in 16 bits.
class IntegerGemm {
 public:
  static Result<IntegerGemm> create(const Request& request, const DotKernels& kernels,
                                    GemmBatch batch, IntegerFormats formats);

  void run(const RunArgs& args, const IntegerOperands& operands) const;

 private:
  IntegerGemm(const Machine& machine, const DotKernels& kernels, GemmBatch batch,
              IntegerFormats formats);

  void choose_blocks();
  /// Sets the block's `a` and `input_zero`.
  void gather(const IntegerOperands& operands, size_t start, size_t row, int32_t* buffer,
              IntegerBlock& block) const;
  void multiply_in_parts(IntegerOperands operands, IntegerBlock block, size_t channel,
                         size_t at) const;
  void run_block(size_t index, const IntegerOperands& operands, int32_t* scratch) const;

  Machine machine_;
  const DotKernels* kernels_;
  GemmBatch batch_;
  IntegerFormats formats_;
  size_t rows_;
  size_t words_;
  size_t panel_count_;
  size_t panel_size_;
  size_t pass_columns_ = 0;  ///< How many columns of sums are held at once.
  size_t row_blocks_ = 1;
  size_t column_blocks_ = 1;
  size_t block_cycles_ = 0;
  /// Offsets in a worker's scratch memory, which starts with the gathered rows.
  size_t row_sums_ = 0;
  size_t sums_ = 0;
  size_t worker_words_ = 0;
  size_t scratch_ = 0;
};

}  // namespace tenon::cpu
