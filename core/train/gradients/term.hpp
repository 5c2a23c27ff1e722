// Values of a graph under construction, with arithmetic, so that a gradient reads as its formula.
#pragma once

#include "ir/builder.hpp"

namespace tenon::core::train {

class Term;

/// Adds the nodes that belong to the gradient of one forward node. After a failure it adds no more,
/// and gives false terms.
class Tape {
 public:
  Tape(GraphBuilder& builder, const Node& forward, Phase phase);

  /// `op` is ONNX's, or else of the domain `tenon`.
  Term apply(std::string_view op, std::vector<ValueId> inputs, Attributes attributes = {});
  /// With an output for each true item of `wanted`.
  std::vector<Term> apply(std::string_view op, std::vector<ValueId> inputs, Attributes attributes,
                          const std::vector<bool>& wanted);
  /// An int64 list.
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

/// Each function that gives a term adds nodes to the tape, unless there is nothing to do.
class Term {
 public:
  Term(Tape& tape, ValueId id) : tape_(&tape), id_(id) {}
  operator ValueId() const { return id_; }

  /// A false term has no dimensions.
  Dims dims() const { return id_ ? tape_->type(id_).dims : Dims(); }
  /// A quantised term counts as float32.
  tenon_element element() const;

  /// `op(this, others...)`
  Term apply(std::string_view op, std::vector<ValueId> others = {},
             Attributes attributes = {}) const;
  /// Both have this term's element type, and the second its shape too.
  Term number(double item) const { return tape_->number(item, element()); }
  Term zeros() const { return number(0).broadcast_to(dims()); }

  Term cast_to(tenon_element element) const;
  Term reshaped(const Dims& shape) const;
  Term transposed(const Dims& perm) const;
  Term broadcast_to(const Dims& shape) const;
  /// Sums over the axes along which `shape` broadcasts to this term's.
  Term summed_to(const Dims& shape) const;
  /// Keeps the axes, with one element each.
  Term reduced(std::string_view op, const Dims& axes) const;
  /// Adds zeros at the beginnings and then the ends of all axes. Negative amounts crop.
  Term padded(const Dims& pads) const;

  Term equals(double item) const { return apply("Equal", {number(item)}); }
  /// This term where the condition holds, or else where it does not, and zero in the other places.
  Term only_where(Term condition) const { return condition.apply("Where", {id_, number(0)}); }
  Term except_where(Term condition) const { return condition.apply("Where", {number(0), id_}); }
  /// With 1 in place of each 0, so that it can divide.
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
