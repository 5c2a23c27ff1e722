#include "train/loss.hpp"

#include <algorithm>

#include "passes/permutation.hpp"

namespace tenon::core::train {
namespace {

Dims without_ones(DimsView dims) {
  Dims sample(dims.begin() + 1, dims.end());
  std::erase(sample, 1);
  return sample;
}

// The class axis is a non-batch axis longer than 1. If there are several, `likely` (counted from
// the end) is preferred.
Result<size_t> find_class_axis(const Dims& dims, int64_t likely) {
  std::vector<size_t> longer;
  for (size_t axis = 1; axis < dims.size(); ++axis)
    if (dims[axis] > 1) longer.push_back(axis);
  if (longer.empty())
    return invalid(
        "it has one value per sample, but cross_entropy needs one per class; use mse, or two "
        "classes");
  const auto found = std::ranges::find(longer, likely + std::ssize(dims));
  return found != longer.end() ? *found : longer.back();
}

Result<ValueId> reshape_to(GraphBuilder& builder, ValueId value, const Dims& dims) {
  if (builder.type(value).dims == dims) return value;
  return builder.apply({Operator::onnx("Reshape"), {value, builder.integers(dims)}});
}

Result<ValueId> multiply(GraphBuilder& builder, ValueId a, ValueId b) {
  return builder.apply({Operator::onnx("Mul"), {a, b}});
}

}  // namespace

Result<LossTerm> LossTerm::prepare(GraphBuilder& builder, GraphOutput& output,
                                   const TensorType& target, std::optional<int64_t> class_axis) {
  const TensorType type = builder.type(output.value);
  if (type.element != TENON_FLOAT32)
    return fail(TENON_UNSUPPORTED, "it is {}, but a loss needs float32", to_string(type));
  LossTerm term;
  term.dims_ = type.dims;
  Dims labels = type.dims;
  if (class_axis) {
    TRY_ASSIGN(const size_t axis, find_class_axis(type.dims, *class_axis));
    term.class_axis_ = axis;
    labels.erase(labels.begin() + static_cast<ptrdiff_t>(axis));
    TRY_ASSIGN(term.target_info_.predictions_per_sample,
               element_count(DimsView(labels).subspan(1)));
    if (target.element == TENON_INT64) term.target_info_.classes = type.dims[axis];
  }
  const bool has_indices = term.target_info_.classes != 0;
  if ((!has_indices && target.element != TENON_FLOAT32) ||
      without_ones(target.dims) != without_ones(has_indices ? labels : type.dims))
    return invalid("its target is {}, but has to be {}{}", to_string(target), to_string(type),
                   class_axis ? " or int64" + to_string(labels) : "");
  TRY_ASSIGN(output.value, term.as_rows(builder, output.value));
  return term;
}

// For cross-entropy, rearranges the value to [predictions, classes]. Otherwise keeps `dims_`.
Result<ValueId> LossTerm::as_rows(GraphBuilder& builder, ValueId value) const {
  TRY_ASSIGN(value, reshape_to(builder, value, dims_));
  if (!class_axis_) return value;
  Permutation perm = identity_permutation(dims_.size());
  const auto axis = perm.begin() + static_cast<ptrdiff_t>(*class_axis_);
  std::rotate(axis, axis + 1, perm.end());
  if (moves_elements(dims_, perm)) {
    TRY_ASSIGN(value, builder.apply({Operator::onnx("Transpose"), {value}, {{"perm", perm}}}));
  }
  return reshape_to(builder, value,
                    {dims_[0] * target_info_.predictions_per_sample, dims_[*class_axis_]});
}

Result<LossTerm::Values> LossTerm::add(GraphBuilder& builder, const Operands& operands,
                                       bool averages, bool with_gradient) const {
  const ValueId prediction = operands.prediction;
  TRY_ASSIGN(const int64_t each, class_axis_ ? target_info_.predictions_per_sample
                                             : element_count(DimsView(dims_).subspan(1)));
  ValueId weight = operands.sample_weight;
  if (averages && each > 1) {
    TRY_ASSIGN(weight, multiply(builder, weight, builder.scalar(1 / static_cast<float>(each))));
  }
  TRY_ASSIGN(const ValueId target, target_info_.classes != 0
                                       ? reshape_to(builder, operands.target, {dims_[0] * each})
                                       : as_rows(builder, operands.target));
  if (class_axis_) {
    const Value result{.type = TensorType::unknown()};
    TRY_ASSIGN(auto results,
               builder.add_node({Operator::tenon("CrossEntropy"), {prediction, target, weight}},
                                std::vector<NewOutput>(with_gradient ? 3 : 2, result)));
    results.resize(3);
    return Values{results[0], results[1], {prediction, results[2]}};
  }
  Values values{.seed = {prediction}};
  TRY_ASSIGN(const ValueId errors, builder.apply({Operator::onnx("Sub"), {prediction, target}}));
  TRY_ASSIGN(const ValueId squares, multiply(builder, errors, errors));
  TRY_ASSIGN(const ValueId sum,
             builder.apply({Operator::onnx("ReduceSum"), {squares}, {{"keepdims", 0}}}));
  TRY_ASSIGN(values.loss, multiply(builder, sum, weight));
  if (!with_gradient) return values;
  builder.derive_from(Origin{"loss", "Loss", Phase::backward});
  TRY_ASSIGN(const ValueId slope, multiply(builder, weight, builder.scalar(2)));
  TRY_ASSIGN(values.seed.gradient, multiply(builder, errors, slope));
  return values;
}

}  // namespace tenon::core::train
