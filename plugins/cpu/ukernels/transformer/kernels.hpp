// Microkernels for language models: products with weights that are quantised in blocks, and
// attention with a running softmax.
#pragma once

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// How many consecutive weights or activations along the depth share a scale.
inline constexpr size_t block_length = 32;
/// How many blocks share the float16 factors of FactorType::int8, as in GGUF's K types.
inline constexpr size_t super_block_blocks = 8;

/// A block of activations, rounded to int8.
struct ActivationBlock {
  int8_t codes[block_length];
  float scale;
  float sum;  ///< Of the values that the codes stand for.
  int32_t
      starts[2];  ///< Minus the weights' zero point times the sum of all codes, or of each half.
};

/// A factor of type int8 is multiplied by a float16 that belongs to its super-block.
enum class FactorType { float32, float16, int8 };

/// Describes weights of the form scale * (code - zero_point) + offset, with unsigned codes.
///
/// A panel holds its columns' biases and then, for each block: the super-block's two factors if one
/// starts there, the scales, the second factors if there are any, and the codes. Each is a row
/// across the panel's columns. A column's codes take `bits` 32-bit words, one in each row:
/// - With 8 bits, word i has codes 4i to 4i + 3.
/// - Otherwise word i of the first four has the low nibbles of those codes and, above them, of the
///   codes that are 16 further on.
/// - The bits above the nibbles follow, in one or two words. Byte j of a word has them for codes j,
///   j + 4, j + 8 and so on, lowest first.
struct BlockLayout {
  constexpr size_t factor_size() const {
    return factors == FactorType::float32 ? 4 : factors == FactorType::float16 ? 2 : 1;
  }
  /// With 6 bits each half of a block has its own scale, which is the second factor.
  constexpr bool has_two_scales() const { return bits == 6; }
  constexpr size_t factor_count() const { return has_offsets || has_two_scales() ? 2 : 1; }

  size_t bits;  ///< 4, 5, 6 or 8.
  int32_t zero_point;
  FactorType factors = FactorType::float16;
  bool has_offsets = false;  ///< They are the second factor.
};

/// Rounds blocks [begin, end) of a dense matrix. `out` is [tile of rows, block, row of the tile].
struct ActivationRounding {
  const float* in;
  size_t begin;
  size_t end;
  size_t row_blocks;
  size_t tile_rows;
  BlockLayout weights;
  ActivationBlock* out;
};

/// The product of some rows, which start a tile, and one panel.
struct BlockProduct {
  const ActivationBlock* a;
  size_t rows;
  size_t row_blocks;
  BlockLayout layout;
  const uint8_t* panel;  ///< The next panel follows it, and is prefetched.
  size_t panel_bytes;
  size_t columns;
  float* out;
  const float* residual;  ///< Null, or laid out like `out`.
  size_t out_stride;
};

struct BlockKernels {
  size_t tile_rows;
  void (*round)(const ActivationRounding&);
  void (*multiply)(const BlockProduct&);
};

struct KeyRange {
  bool empty() const { return begin >= end; }

  int64_t begin;
  int64_t end;
};

/// The most keys that TransformerKernels::attend_by_keys takes.
inline constexpr size_t key_segment = 128;
/// How many keys TransformerKernels::attend_by_queries takes in a step.
inline constexpr size_t key_step = 64;

/// Attention of some queries to the keys and values of one head. The results are not normalised, so
/// that those for several ranges of keys can be merged.
struct AttentionTask {
  /// How many floats `scratch` needs.
  static constexpr size_t scratch_size(size_t queries, size_t depth, size_t width) {
    return queries * (depth + width + key_segment) + key_step * std::max(depth, width);
  }

  const float* const* queries;
  const KeyRange* visible;  ///< For each query.
  size_t count;
  KeyRange keys_seen;  ///< Covers every visible key.
  const void* keys;
  const void* values;
  bool are_halves;
  size_t key_stride;  ///< In elements.
  size_t value_stride;
  size_t depth;
  size_t width;
  float scale;
  float largest_weight;  ///< Small enough that no sum of weighted values overflows.
  float softcap;         ///< If positive, a score x becomes softcap * tanh(x).
  UnaryKernel tanh;
  const void* ahead;  ///< The keys that the next task reads, to prefetch.
  float* scratch;
  /// For each query: `width` weighted sums of values, the largest score, and the sum of weights.
  float* results;
};

struct TransformerKernels {
  const BlockKernels& (*choose_block_kernels)(bool may_use_dot_products);
  size_t query_block;  ///< The most queries in a task.
  /// For queries that all see the same keys. The depth and the width must be multiples of the
  /// lanes.
  void (*attend_by_keys)(const AttentionTask&);
  /// Gives each query a lane.
  void (*attend_by_queries)(const AttentionTask&);
};

}  // namespace tenon::cpu
