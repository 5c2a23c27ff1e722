// The part of folding that keeps weights quantised.
#pragma once

#include "passes/constant_folding.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {

/// Whether folding the node would turn quantised weights into real numbers. Small tensors, such
/// as biases, do not count.
bool widens_weights(const Graph& graph, const Node& node);

/// Whether the operator reads weights at this input, which kernels widen as they go.
bool is_weight_input(const Operator& op, size_t input);

/// Follows quantised constants through a graph that is being rewritten, past the nodes that only
/// dequantise or rearrange them.
class QuantizedConstants {
 public:
  QuantizedConstants(const Graph& old, Rewriter& rewriter, const Evaluator& evaluate)
      : rewriter_(&rewriter), evaluate_(&evaluate), equivalents_(old.values.size()) {}

  /// Copies an old node whose weights are such a constant, so that it reads the constant itself.
  /// False if it is no such node.
  [[nodiscard]] Result<bool> keep_as_weight_only(const Node& old);
  /// To be called when an old node has just been copied. True if that has folded the copy away.
  [[nodiscard]] Result<bool> follow(const Node& old);

 private:
  ValueId equivalent(ValueId old);
  Result<ValueId> rearranged(const Node& copy, ValueId constant);

  Rewriter* rewriter_;
  const Evaluator* evaluate_;
  /// For an old value of real numbers, a new quantised constant that stands for the same ones.
  IndexedVector<ValueId, ValueId> equivalents_;
};

}  // namespace tenon::core
