// Recognises attention that an exporter has spelt out as MatMul, Softmax and MatMul.
#pragma once

#include <functional>

#include "ir/graph.hpp"

namespace tenon::core {

/// Something that is applied to the scores to hide keys from queries.
struct AttentionMask {
  enum class Kind { added, keeps_if_true, hides_if_true };

  ValueId value;
  Kind kind = Kind::added;
  float factor = 1;  ///< What the scores are multiplied by afterwards.

  bool operator==(const AttentionMask&) const = default;
};

/// A score that is this low has a weight of 0 after Softmax. Models use -10000 or less.
inline constexpr float hidden_score = -1000;

struct AttentionPattern {
  ValueId query;            ///< [..., queries, size]
  ValueId transposed_keys;  ///< [..., size, keys]
  ValueId values;           ///< [..., keys, size]
  float scale = 1;
  float softcap = 0;
  std::vector<AttentionMask> masks;
  bool clears_empty_rows = false;  ///< Whether a query that sees no key gives zeros and not NaN.
  bool is_plain = true;            ///< Whether nothing is cast, clamped or reshaped on the way.

  bool operator==(const AttentionPattern&) const = default;
};

/// Returns the number in a value of one element, if that is known.
using NumberReader = std::function<std::optional<float>(ValueId)>;

/// Matches the attention whose last MatMul is `last`. Its operands must have static shapes.
std::optional<AttentionPattern> match_attention(const Graph& graph, const Node& last,
                                                const NumberReader& number);

/// How an operand of attention is laid out.
enum class HeadOrder {
  plain,       ///< [..., heads, length, size]
  transposed,  ///< [..., heads, size, length]
  flat,        ///< [batch, length, heads * size]
};

/// Finds the earliest value [batch, heads, length, size] from which `operand` is made only by
/// repeating each head, putting the axes in `order`, and casting. Invalid if there is none.
ValueId unrepeated_heads(const Graph& graph, ValueId operand, HeadOrder order);

}  // namespace tenon::core
