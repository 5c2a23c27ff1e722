// Reads weights that are quantised in blocks: GGUF's formats, and blockwise quantised types.
#pragma once

#include <tenon/cpp/graph.hpp>

#include <optional>

#include "ukernels/transformer/kernels.hpp"

namespace tenon::cpu {

/// One block of a row of weights. The factors are the bits of their layout's FactorType.
struct WeightBlock {
  std::array<uint8_t, block_length> codes;
  std::array<uint32_t, 2> factors{};
  std::array<uint16_t, 2> super_factors{};
};

/// A format's bytes come in records, each of one block or of a super-block.
struct GgufFormat {
  /// Null unless this backend reads the format, and `depth` weights take `row_bytes` bytes in it.
  static const GgufFormat* find(std::string_view name, int64_t depth, int64_t row_bytes);

  /// Writes the values of record number `index`.
  void dequantize(const std::byte* records, size_t index, float* out) const;
  size_t record_blocks() const {
    return layout.factors == FactorType::int8 ? super_block_blocks : 1;
  }

  std::string_view name;
  size_t record_bytes;
  BlockLayout layout;
  /// Reads the blocks of some consecutive records.
  void (*decode)(const GgufFormat& format, const uint8_t* records, Span<WeightBlock> blocks);
};

/// The constant weights of a MatMulNBits.
class BlockWeights {
 public:
  /// Returns why they cannot be read, or null.
  static const char* unsupported_reason(Node matmul);
  explicit BlockWeights(Node matmul);

  const BlockLayout& layout() const { return layout_; }
  size_t row_blocks() const { return row_blocks_; }
  void read(size_t row, Span<WeightBlock> blocks) const;

 private:
  void choose_layout();
  void read_codes(size_t row, Span<WeightBlock> blocks) const;
  void read_factors(size_t row, Span<WeightBlock> blocks) const;

  Value weights_;
  const GgufFormat* format_;
  BlockLayout layout_{};
  size_t row_blocks_;
};

}  // namespace tenon::cpu
