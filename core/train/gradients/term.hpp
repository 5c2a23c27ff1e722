// Operator overloading on graph values, so that a gradient rule reads like its formula.
#pragma once

#include "ir/builder.hpp"

namespace tenon::core::train {

class Term;

/// Adds the gradient nodes of one forward node. After an error it adds no more and returns unset
/// terms, so rules need no error handling; `status` reports the error.
class Tape {
 public:
  Tape(GraphBuilder& builder, const Node& forward, Phase phase);

  /// `op` is looked up in the ONNX domain first, then in the `tenon` domain.
  Term apply(std::string_view op, std::vector<ValueId> inputs, Attributes attributes = {});
  /// Adds a node with several outputs, omitting those whose entry in `wanted` is false.
  std::vector<Term> apply(std::string_view op, std::vector<ValueId> inputs, Attributes attributes,
                          const std::vector<bool>& wanted);
  /// A 1D int64 constant.
  Term list(const Dims& items);
  Term number(double item, tenon_element element);

  const TensorType& type(ValueId value) const { return builder_->type(value); }
  [[nodiscard]] Result<> status() const { return status_; }

 private:
  GraphBuilder* builder_;
  std::shared_ptr<const Origin> origin_;
  std::string prefix_;
  size_t added_ = 0;
  Result<> status_;
};

/// A value of the graph being built. Operations add nodes to its tape, unless they are no-ops.
class Term {
 public:
  Term(Tape& tape, ValueId id) : tape_(&tape), id_(id) {}
  operator ValueId() const { return id_; }

  /// Empty for an unset term.
  Dims dims() const { return id_ ? tape_->type(id_).dims : Dims(); }
  /// A quantised term counts as float32.
  tenon_element element() const;

  /// `op(this, others...)`
  Term apply(std::string_view op, std::vector<ValueId> others = {},
             Attributes attributes = {}) const;
  /// Constants of this term's element type: a scalar, and zeros in this term's shape.
  Term number(double item) const { return tape_->number(item, element()); }
  Term zeros() const { return number(0).broadcast_to(dims()); }

  Term cast_to(tenon_element element) const;
  Term reshaped(const Dims& shape) const;
  Term transposed(const Dims& perm) const;
  Term broadcast_to(const Dims& shape) const;
  /// The inverse of broadcasting from `shape`: sums over the broadcast axes.
  Term summed_to(const Dims& shape) const;
  /// Reduces with keepdims=1.
  Term reduced(std::string_view op, const Dims& axes) const;
  /// Pads with zeros. `pads` is ordered as in ONNX's Pad, and negative amounts crop.
  Term padded(const Dims& pads) const;

  Term equals(double item) const { return apply("Equal", {number(item)}); }
  /// These zero the term where the condition is false, and where it is true, respectively.
  Term only_where(Term condition) const { return condition.apply("Where", {id_, number(0)}); }
  Term except_where(Term condition) const { return condition.apply("Where", {number(0), id_}); }
  /// Replaces each 0 by 1, to make a safe divisor.
  Term nonzero() const { return equals(0).apply("Where", {number(1), id_}); }

 private:
  Tape* tape_;
  ValueId id_;
};

inline Term operator-(Term a) { return a.apply("Neg"); }
inline Term operator+(Term a, Term b) { return a.apply("Add", {b}); }
inline Term operator-(Term a, Term b) { return a.apply("Sub", {b}); }
inline Term operator*(Term a, Term b) { return a.apply("Mul", {b}); }
inline Term operator/(Term a, Term b) { return a.apply("Div", {b}); }
inline Term operator+(Term a, double b) { return a + a.number(b); }
inline Term operator-(Term a, double b) { return a - a.number(b); }
inline Term operator-(double a, Term b) { return b.number(a) - b; }
inline Term operator*(Term a, double b) { return b == 1 ? a : a * a.number(b); }

}  // namespace tenon::core::train
