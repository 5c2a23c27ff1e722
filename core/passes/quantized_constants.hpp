// The part of constant folding that keeps weights quantised.
#pragma once

#include "passes/constant_folding.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {

/// Whether constant folding of this node would dequantise weights. Small tensors and vectors, such
/// as biases, do not count.
bool dequantizes_weights(const Graph& graph, const Node& node);

/// Whether this input of the operator can be weights that the kernel dequantises on the fly.
bool is_weight_input(const Operator& op, size_t input);

/// Tracks quantised constants through the Cast, Transpose and view nodes of a graph that is being
/// rewritten.
class QuantizedConstants {
 public:
  QuantizedConstants(const Graph& old, Rewriter& rewriter, const Evaluator& evaluate)
      : rewriter_(&rewriter), evaluate_(&evaluate), equivalents_(old.values.size()) {}

  /// If the node's weights are a dequantised constant, copies the node so that it reads the
  /// quantised constant directly. Otherwise returns false.
  [[nodiscard]] Result<bool> keep_as_weight_only(const Node& old);
  /// Call this right after copying `old`. Returns true if the copy was replaced by a constant.
  [[nodiscard]] Result<bool> follow(const Node& old);

 private:
  ValueId equivalent(ValueId old);
  Result<ValueId> rearranged(const Node& copy, ValueId constant);

  Rewriter* rewriter_;
  const Evaluator* evaluate_;
  /// For an old float value, a new quantised constant that represents the same numbers.
  IndexedVector<ValueId, ValueId> equivalents_;
};

}  // namespace tenon::core
