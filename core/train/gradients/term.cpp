#include "train/gradients/term.hpp"

#include <algorithm>

#include "ops/catalog.hpp"
#include "passes/permutation.hpp"

namespace tenon::core::train {

Tape::Tape(GraphBuilder& builder, const Node& forward, Phase phase)
    : builder_(&builder),
      origin_(std::make_shared<Origin>(Origin{forward.origin->name, forward.origin->op, phase})),
      prefix_(forward.name + (phase == Phase::backward ? "/gradient" : "/gradient_sum")) {}

Term Tape::apply(std::string_view op, std::vector<ValueId> inputs, Attributes attributes) {
  return apply(op, std::move(inputs), std::move(attributes), {true})[0];
}

std::vector<Term> Tape::apply(std::string_view op, std::vector<ValueId> inputs,
                              Attributes attributes, const std::vector<bool>& wanted) {
  std::vector<Term> terms(wanted.size(), Term(*this, ValueId()));
  if (!status_) return terms;
  std::vector<NewOutput> outputs(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i)
    if (wanted[i]) outputs[i] = Value{.type = TensorType::unknown()};
  const Operator standard = Operator::onnx(op);
  const auto results =
      builder_->add_node({.op = find_schema(standard) ? standard : Operator::tenon(op),
                          .inputs = std::move(inputs),
                          .attributes = std::move(attributes),
                          .name = formatted("{}/{}_{}", prefix_, op, added_++),
                          .origin = origin_},
                         std::move(outputs));
  if (!results) status_ = Failure(results.error());
  for (size_t i = 0; results && i < terms.size(); ++i) terms[i] = {*this, (*results)[i]};
  return terms;
}

Term Tape::list(const Dims& items) { return {*this, builder_->integers(items)}; }

Term Tape::number(double item, tenon_element element) {
  if (element != TENON_FLOAT64)
    return Term(*this, builder_->scalar(static_cast<float>(item))).cast_to(element);
  return {*this, builder_->add_constant("", {element}, Constant::of(std::vector{item})).value()};
}

tenon_element Term::element() const {
  return !id_ || tape_->type(id_).quantization ? TENON_FLOAT32 : tape_->type(id_).element;
}

Term Term::apply(std::string_view op, std::vector<ValueId> others, Attributes attributes) const {
  others.insert(others.begin(), id_);
  return tape_->apply(op, std::move(others), std::move(attributes));
}

Term Term::cast_to(tenon_element element) const {
  return element == this->element() ? *this : apply("Cast", {}, {{"to", int64_t{element}}});
}

Term Term::reshaped(const Dims& shape) const {
  return shape == dims() ? *this : apply("Reshape", {tape_->list(shape)}, {{"allowzero", 1}});
}

Term Term::transposed(const Dims& perm) const {
  return is_identity(perm) ? *this : apply("Transpose", {}, {{"perm", perm}});
}

Term Term::broadcast_to(const Dims& shape) const {
  return shape == dims() ? *this : apply("Expand", {tape_->list(shape)});
}

Term Term::summed_to(const Dims& shape) const {
  const Dims own = dims();
  const int64_t added = std::ssize(own) - std::ssize(shape);
  Dims axes;
  for (int64_t axis = 0; axis < std::ssize(own); ++axis)
    if (axis < added ? own[axis] != 1 : own[axis] != shape[axis - added]) axes.push_back(axis);
  return reduced("ReduceSum", axes).reshaped(shape);
}

Term Term::reduced(std::string_view op, const Dims& axes) const {
  return axes.empty() ? *this : apply(op, {tape_->list(axes)});
}

Term Term::padded(const Dims& pads) const {
  if (!id_ || std::ranges::count(pads, 0) == std::ssize(pads)) return *this;
  if (std::ranges::max(pads) > 0) return apply("Pad", {tape_->list(pads)});
  Dims ends = dims();
  Dims starts(ends.size());
  for (size_t axis = 0; axis < ends.size(); ++axis) {
    starts[axis] = -pads[axis];
    ends[axis] = std::max<int64_t>(ends[axis] + pads[ends.size() + axis], 0);
  }
  return apply("Slice", {tape_->list(starts), tape_->list(ends)});
}

}  // namespace tenon::core::train
