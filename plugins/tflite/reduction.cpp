// Reductions, and the normalisations that are built on them.
#include <algorithm>

#include "rules.hpp"

namespace tenon::tflite {
namespace {

// TFLite lets an axis be named twice.
ValueId distinct_axes(Operation& op) {
  std::optional<Dims> axes = op.known(op.input(1));
  const auto rank = op.rank(op.input(0));
  if (!axes || !rank) return op.index_list(1);
  if (*rank == 0) return op.list({});
  for (int64_t& axis : *axes)
    if (axis < 0 && axis >= -*rank) axis += *rank;
  std::ranges::sort(*axes);
  axes->erase(std::ranges::unique(*axes).begin(), axes->end());
  return op.list(*axes);
}

Translation reduce(Operation& op, const char* name) {
  return NewNode{name,
                 {op.input(0), distinct_axes(op)},
                 {{"keepdims", int64_t{op.options<format::Reducer>().keeps_dims()}},
                  {"noop_with_empty_axes", int64_t{1}}}};
}

Translation find_extreme(Operation& op, const char* name) {
  TENON_TRY_ASSIGN(const int64_t axis, op.constant_number(1, "axis"));
  ValueId data = op.input(0);
  if (op.element(data) == TENON_BOOL) data = op.add(cast(data, TENON_UINT8));
  NewNode search{name, {data}, {{"axis", axis}, {"keepdims", int64_t{0}}}};
  if (op.output_type().element == TENON_INT64) return search;
  return cast(op.add(std::move(search)), op.output_type().element);
}

Translation softmax(Operation& op) {
  const float beta = op.options<format::Softmax>().beta();
  if (beta == 1) return NewNode{"Softmax", {op.input(0)}};
  return NewNode{"Softmax", {op.add({"Mul", {op.input(0), op.scalar(beta)}})}};
}

Translation l2_normalization(Operation& op) {
  const ValueId norm = op.add({"ReduceL2", {op.input(0), op.list({-1})}});
  return op.activated({"Div", {op.input(0), op.add({"Max", {norm, op.scalar(1e-6F)}})}},
                      op.options<format::L2Norm>().activation());
}

// ONNX takes the mean of the squares where TFLite takes their sum.
Translation local_response_normalization(Operation& op) {
  const auto& options = op.options<format::LocalResponseNorm>();
  const int64_t size = 2 * int64_t{options.radius()} + 1;
  const ValueId normalized = op.add({"LRN",
                                     {op.add(transpose(op.input(0), {0, 3, 1, 2}))},
                                     {{"size", size},
                                      {"alpha", options.alpha() * static_cast<float>(size)},
                                      {"beta", options.beta()},
                                      {"bias", options.bias()}}});
  return transpose(normalized, {0, 2, 3, 1});
}

// gamma * data / sqrt(mean(data^2) + epsilon), where gamma is the second input.
NewNode scaled_by_root_mean_square(Operation& op, ValueId data, ValueId axes, float epsilon) {
  const ValueId mean = op.add({"ReduceMean", {op.add({"Mul", {data, data}}), axes}});
  const ValueId root = op.add({"Sqrt", {op.add({"Add", {mean, op.scalar(epsilon)}})}});
  return {"Mul", {op.add({"Div", {data, root}}), op.input(1)}};
}

Translation instance_norm(Operation& op) {
  const auto& options = op.options<format::InstanceNorm>();
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  if (rank != 4) return unsupported("only inputs of rank 4 are supported");
  const ValueId axes = op.list({1, 2});
  const ValueId centered =
      op.add({"Sub", {op.input(0), op.add({"ReduceMean", {op.input(0), axes}})}});
  const float epsilon = options.epsilon() == 0 ? 1e-5F : options.epsilon();
  const ValueId scaled = op.add(scaled_by_root_mean_square(op, centered, axes, epsilon));
  return op.activated({"Add", {scaled, op.input(2)}}, options.activation());
}

Translation rms_norm(Operation& op) {
  const float epsilon = op.options<format::RmsNorm>().epsilon();
  return scaled_by_root_mean_square(op, op.input(0), op.list({-1}), epsilon == 0 ? 1e-6F : epsilon);
}

}  // namespace

Rules reduction_rules() {
  return {
      {Builtin::ARG_MAX, with(find_extreme, "ArgMax")},
      {Builtin::ARG_MIN, with(find_extreme, "ArgMin")},
      {Builtin::INSTANCE_NORM, instance_norm},
      {Builtin::L2_NORMALIZATION, l2_normalization},
      {Builtin::LOCAL_RESPONSE_NORMALIZATION, local_response_normalization},
      {Builtin::LOG_SOFTMAX, same_as("LogSoftmax")},
      {Builtin::MEAN, with(reduce, "ReduceMean")},
      {Builtin::REDUCE_ALL, with(reduce, "ReduceMin")},
      {Builtin::REDUCE_ANY, with(reduce, "ReduceMax")},
      {Builtin::REDUCE_MAX, with(reduce, "ReduceMax")},
      {Builtin::REDUCE_MIN, with(reduce, "ReduceMin")},
      {Builtin::REDUCE_PROD, with(reduce, "ReduceProd")},
      {Builtin::RMS_NORM, rms_norm},
      {Builtin::SOFTMAX, softmax},
      {Builtin::SUM, with(reduce, "ReduceSum")},
  };
}

}  // namespace tenon::tflite
