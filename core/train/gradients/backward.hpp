// The interface through which a gradient rule reads its node and adds gradients.
#pragma once

#include "ops/inference_context.hpp"
#include "train/gradients/paths.hpp"
#include "train/gradients/term.hpp"

namespace tenon::core::train {

/// For each forward value, the sum so far of its partial gradients (one from each consumer), or an
/// unset id. A sum may be smaller than its value and broadcast to it, which delays the Expand.
using GradientSums = IndexedVector<ValueId, ValueId>;

/// A forward node as its gradient rule sees it. Its operands have static shapes.
class Backward : public NodeReader {
 public:
  /// `node.attributes` must include the canonical attributes from shape inference. `node` must be a
  /// copy, because adding to the builder's graph invalidates references into it.
  Backward(GraphBuilder& builder, const Node& node, const ValueSet& requires_grad,
           GradientSums& sums);

  const std::string& name() const { return node().name; }
  /// The subset of the node's attributes with these names.
  Attributes attributes(std::initializer_list<std::string_view> names) const;
  Tape& tape() { return tape_; }

  Term x(size_t input = 0) { return {tape_, node().input(input)}; }
  Term y(size_t output = 0) { return {tape_, node().outputs[output]}; }
  /// An output's gradient, in the output's shape. Zeros if the loss does not depend on it.
  Term dy(size_t output = 0);

  /// Whether some parameter needs this input's gradient.
  bool needs_grad(size_t input) const {
    return has_input(input) && (*requires_grad_)[node().inputs[input]];
  }
  /// Adds a partial gradient, which must broadcast to the input's shape, to an input that needs
  /// one.
  void add_grad(size_t input, Term partial);

  [[nodiscard]] Result<> status() const;

 private:
  const ValueSet* requires_grad_;
  GradientSums* sums_;
  Tape tape_;
  Tape summing_;
};

}  // namespace tenon::core::train
