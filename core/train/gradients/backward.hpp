// What a gradient rule works with.
#pragma once

#include "ops/inference_context.hpp"
#include "train/gradients/paths.hpp"
#include "train/gradients/term.hpp"

namespace tenon::core::train {

/// For each forward value, the sum of its gradient's shares so far, or false. A sum may be smaller
/// than its value and broadcast to it, so that what is the same along an axis is expanded late.
using GradientSums = IndexedVector<ValueId, ValueId>;

/// A forward node as its gradient rule sees it. Its operands have fixed shapes.
class Backward : public NodeReader {
 public:
  /// `node` has its settled attributes among the others, and is no reference into the builder's
  /// graph, which grows.
  Backward(GraphBuilder& builder, const Node& node, const ValueSet& requires_grad,
           GradientSums& sums);

  const std::string& name() const { return node().name; }
  /// Those of the named attributes that the node has.
  Attributes attributes(std::initializer_list<std::string_view> names) const;
  Tape& tape() { return tape_; }

  Term x(size_t input = 0) { return {tape_, node().input(input)}; }
  Term y(size_t output = 0) { return {tape_, node().outputs[output]}; }
  /// An output's gradient, in its shape. Zeros if the loss does not depend on it.
  Term dy(size_t output = 0);

  /// Whether some parameter needs this input's gradient.
  bool needs_grad(size_t input) const {
    return has_input(input) && (*requires_grad_)[node().inputs[input]];
  }
  /// Adds this node's share, which broadcasts to the input's shape, to a wanted gradient.
  void add_grad(size_t input, Term partial);

  [[nodiscard]] Result<> status() const;

 private:
  const ValueSet* requires_grad_;
  GradientSums* sums_;
  Tape tape_;
  Tape summing_;
};

}  // namespace tenon::core::train
