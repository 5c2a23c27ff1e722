// Batch, instance, group, layer, Lp and mean-variance normalisation, and LRN.
#include <tenon/backend.h>

#include <algorithm>

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_lrn(InferenceContext& node) {
  TRY(read_positive(node, "size"));
  return infer_same(node);
}

int64_t channels_of(const Dims& dims, tenon_channel_order order) {
  if (dims.size() < 2) return 1;
  return order == TENON_CHANNELS_LAST ? dims.back() : dims[1];
}

// Every input after the first has one number for each channel.
template <tenon_channel_order Order = TENON_CHANNELS_FIRST>
Result<TensorTypes> infer_per_channel(InferenceContext& node) {
  const Dims dims = node.input(0).dims;
  const int64_t channels = channels_of(dims, Order);
  for (size_t i = 1; i < node.input_count(); ++i) {
    const Dims given = node.input(i).dims;
    if (given.size() != 1 || !may_equal(given[0], channels))
      return invalid("input {} has shape {}, but needs one number for each channel of {}", i,
                     to_string(given), to_string(dims));
  }
  return infer_same(node);
}

bool is_training(const NodeReader& node) { return node.attribute<int64_t>("training_mode") != 0; }

Result<TensorTypes> infer_batch_normalization(InferenceContext& node) {
  if (!is_training(node) && (node.has_output(1) || node.has_output(2)))
    return invalid("it gives running statistics only in training mode");
  TRY(infer_per_channel(node));
  return TensorTypes{node.input(0), node.input(3), node.input(4)};
}

template <tenon_channel_order Order = TENON_CHANNELS_FIRST>
Result<TensorTypes> infer_group_normalization(InferenceContext& node) {
  const Dims dims = node.input(0).dims;
  const int64_t groups = node.attribute<int64_t>("num_groups");
  const int64_t channels = channels_of(dims, Order);
  if (groups < 1 || (channels != open_dim && channels % groups != 0))
    return invalid("the channels of {} do not divide into {} groups", to_string(dims), groups);
  return infer_per_channel<Order>(node);
}

Result<TensorTypes> infer_layer_normalization(InferenceContext& node) {
  const TensorType input = node.input(0);
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, input.rank()));
  TRY(check_broadcasts_to(node, 1, "Scale", input.dims));
  TRY(check_broadcasts_to(node, 2, "B", input.dims));
  const int64_t stash = node.attribute<int64_t>("stash_type");
  TensorType statistic{static_cast<tenon_element>(stash), input.dims};
  if (statistic.element != stash || !elements::floats.contains(statistic.element))
    return invalid("stash_type {} is not a floating-point type", stash);
  std::fill(statistic.dims.begin() + axis, statistic.dims.end(), 1);
  return TensorTypes{input, statistic, statistic};
}

Result<TensorTypes> infer_lp_normalization(InferenceContext& node) {
  TRY(canonicalize_axis(node, node.input(0).rank()));
  if (const int64_t p = node.attribute<int64_t>("p"); p != 1 && p != 2)
    return invalid("p is {}, but must be 1 or 2", p);
  return infer_same(node);
}

Result<TensorTypes> infer_mean_variance_normalization(InferenceContext& node) {
  TRY(resolve_axes(node.attribute<Dims>("axes"), node.input(0).rank()));
  return infer_same(node);
}

struct Moments {
  ValueId mean;
  ValueId centred;
  ValueId variance;
};

// The mean and variance keep the reduced axes, with size 1. Centring twice removes the rounding
// error of the mean, which would swamp a variance that is small beside it.
Moments moments(DecompositionBuilder& node, ValueId x, const Dims& along) {
  const ValueId axes = node.list(along);
  const ValueId mean = node.apply("ReduceMean", {x, axes});
  const ValueId roughly = node.apply("Sub", {x, mean});
  const ValueId centred = node.apply("Sub", {roughly, node.apply("ReduceMean", {roughly, axes})});
  return {mean, centred, node.apply("ReduceMean", {node.apply("Mul", {centred, centred}), axes})};
}

// The steps that the decompositions share. They compute in the first input's accumulator type.
class NormalizationSteps {
 public:
  explicit NormalizationSteps(DecompositionBuilder& node)
      : node_(&node), working_(accumulator_type(node.input(0).element)) {}

  ValueId operand(size_t input) { return to_accumulator(*node_, input); }
  ValueId result(ValueId value, tenon_element element) {
    return cast(*node_, value, working_, element);
  }
  ValueId result(ValueId value) { return result(value, node_->input(0).element); }

  ValueId deviation(ValueId variance) {
    const ValueId epsilon = node_->number(node_->attribute<float>("epsilon"), working_);
    return node_->apply("Sqrt", {node_->apply("Add", {variance, epsilon})});
  }

  struct Standardized {
    ValueId value;
    ValueId mean;
    ValueId inverse_deviation;
  };
  Standardized standardize(ValueId x, const Dims& along) {
    const auto [mean, centred, variance] = moments(*node_, x, along);
    const ValueId inverse = node_->apply("Reciprocal", {deviation(variance)});
    return {node_->apply("Mul", {centred, inverse}), mean, inverse};
  }

  /// Finishes with x * factor + shift, where factor and shift are per-channel.
  Decomposed finish_by_channel(ValueId x, ValueId factor, ValueId shift) {
    const ValueId scaled = node_->apply("Mul", {x, along_channels(factor)});
    return node_->finish({result(node_->apply("Add", {scaled, along_channels(shift)}))});
  }

 private:
  ValueId along_channels(ValueId list) {
    const size_t rank = node_->input(0).rank();
    if (rank <= 2) return list;
    return node_->apply("Unsqueeze", {list, node_->list(axis_range(1, rank - 1))});
  }

  DecompositionBuilder* node_;
  tenon_element working_;
};

// The per-channel mean and variance of the batch, for training mode.
Moments batch_moments(DecompositionBuilder& node, ValueId x) {
  Dims along = axis_range(0, node.input(0).rank());
  std::erase(along, 1);
  Moments batch = moments(node, x, along);
  for (ValueId* list : {&batch.mean, &batch.variance})
    *list = node.apply("Reshape", {*list, node.apply("Shape", {node.value(1)})});
  return batch;
}

Decomposed decompose_batch_normalization(DecompositionBuilder& node) {
  NormalizationSteps steps(node);
  const ValueId x = steps.operand(0);
  const Moments used =
      is_training(node) ? batch_moments(node, x) : Moments{steps.operand(3), {}, steps.operand(4)};
  const ValueId factor = node.apply("Div", {steps.operand(1), steps.deviation(used.variance)});
  const ValueId shift =
      node.apply("Sub", {steps.operand(2), node.apply("Mul", {used.mean, factor})});
  TRY_ASSIGN(auto outputs, steps.finish_by_channel(x, factor, shift));

  const auto running = [&](size_t input, ValueId current) {
    const ValueId momentum =
        node.number(node.attribute<float>("momentum"), accumulator_type(node.input(0).element));
    const ValueId lag =
        node.apply("Mul", {node.apply("Sub", {steps.operand(input), current}), momentum});
    return steps.result(node.apply("Add", {current, lag}), node.input(input).element);
  };
  outputs.resize(node.output_count());
  if (node.has_output(1)) outputs[1] = running(3, used.mean);
  if (node.has_output(2)) outputs[2] = running(4, used.variance);
  return node.finish(std::move(outputs));
}

Decomposed decompose_instance_normalization(DecompositionBuilder& node) {
  NormalizationSteps steps(node);
  const Dims spatial = axis_range(2, node.input(0).rank());
  const ValueId standard = steps.standardize(steps.operand(0), spatial).value;
  const ValueId scale = steps.operand(1);
  return steps.finish_by_channel(standard, scale, steps.operand(2));
}

Decomposed decompose_group_normalization(DecompositionBuilder& node) {
  NormalizationSteps steps(node);
  const ValueId by_group = node.list({0, node.attribute<int64_t>("num_groups"), -1});
  const ValueId grouped = node.apply("Reshape", {steps.operand(0), by_group});
  const ValueId standard = node.apply(
      "Reshape", {steps.standardize(grouped, {2}).value, node.apply("Shape", {node.value(0)})},
      {{"allowzero", 1}});
  const ValueId scale = steps.operand(1);
  return steps.finish_by_channel(standard, scale, steps.operand(2));
}

// The ONNX operator of the same name, between Transposes.
Decomposed decompose_channels_last(DecompositionBuilder& node) {
  Dims to_first = axis_range(0, node.input(0).rank());
  Dims to_last = to_first;
  std::rotate(to_first.begin() + 1, to_first.end() - 1, to_first.end());
  std::rotate(to_last.begin() + 1, to_last.begin() + 2, to_last.end());
  const ValueId x = node.apply("Transpose", {node.value(0)}, {{"perm", to_first}});
  const bool has_groups = node.has_attribute("num_groups");
  Attributes attributes{{"epsilon", node.attribute<float>("epsilon")}};
  if (has_groups) attributes.push_back({"num_groups", node.attribute<int64_t>("num_groups")});
  const ValueId y = node.apply(has_groups ? "GroupNormalization" : "InstanceNormalization",
                               {x, node.value(1), node.value(2)}, std::move(attributes));
  return node.finish({node.apply("Transpose", {y}, {{"perm", to_last}})});
}

constexpr OpSchema channels_last_form(const OpSchema& original, Name name, ShapeInferenceFn infer) {
  OpSchema schema = original;
  schema.infer = infer;
  schema.op = tenon_op(name);
  schema.decompose = decompose_channels_last;
  return schema;
}

Decomposed decompose_layer_normalization(DecompositionBuilder& node) {
  NormalizationSteps steps(node);
  const size_t rank = node.input(0).rank();
  TRY_ASSIGN(const int64_t axis, resolve_axis(node.attribute<int64_t>("axis"), rank));
  const auto standard = steps.standardize(steps.operand(0), axis_range(axis, rank));
  ValueId y = node.apply("Mul", {standard.value, steps.operand(1)});
  if (node.has_input(2)) y = node.apply("Add", {y, steps.operand(2)});
  const auto stash = static_cast<tenon_element>(node.attribute<int64_t>("stash_type"));
  std::vector<ValueId> outputs(node.output_count());
  outputs[0] = steps.result(y);
  if (node.has_output(1)) outputs[1] = steps.result(standard.mean, stash);
  if (node.has_output(2)) outputs[2] = steps.result(standard.inverse_deviation, stash);
  return node.finish(std::move(outputs));
}

// Where the norm is zero, divide by 1, so that zeros stay zeros.
Decomposed decompose_lp_normalization(DecompositionBuilder& node) {
  const tenon_element working = accumulator_type(node.input(0).element);
  const ValueId x = to_accumulator(node, 0);
  const ValueId norm = node.apply(node.attribute<int64_t>("p") == 1 ? "ReduceL1" : "ReduceL2",
                                  {x, node.list({node.attribute<int64_t>("axis")})});
  const ValueId is_zero = node.apply("Equal", {norm, node.number(0, working)});
  const ValueId divisor = node.apply("Where", {is_zero, node.number(1, working), norm});
  return node.finish({from_accumulator(node, node.apply("Div", {x, divisor}))});
}

Decomposed decompose_mean_variance_normalization(DecompositionBuilder& node) {
  const Moments all = moments(node, to_accumulator(node, 0), node.attribute<Dims>("axes"));
  const ValueId epsilon =
      node.number(node.attribute_or("epsilon", 1e-9F), accumulator_type(node.input(0).element));
  const ValueId divisor = node.apply("Add", {node.apply("Sqrt", {all.variance}), epsilon});
  return node.finish({from_accumulator(node, node.apply("Div", {all.centred, divisor}))});
}

constexpr OpSchemas normalization_table() {
  using attribute::with_default;
  using elements::floats;
  constexpr Port x{"X", floats};
  const AttributeSpec last_axis = with_default("axis", -1);
  const AttributeSpec epsilon = with_default("epsilon", 1e-5F);
  const AttributeSpec stash_type = with_default("stash_type", int64_t{TENON_FLOAT32});
  const OpSchema mean_variance{
      .op = onnx_op("MeanVarianceNormalization"),
      .inputs = {x},
      .attributes = {with_default(
          "axes", TENON_ATTRIBUTE_INTS, +[] { return AttributeValue(Dims{0, 2, 3}); })},
      .infer = infer_mean_variance_normalization,
      .decompose = decompose_mean_variance_normalization};
  OpSchema instance{
      .op = onnx_op("InstanceNormalization"),
      .inputs = {x.min_rank(3), Port{"scale"}.like(0).trainable(), Port{"B"}.like(0).trainable()},
      .attributes = {epsilon},
      .infer = infer_per_channel<>,
      .decompose = decompose_instance_normalization};
  OpSchema group{
      .op = onnx_op("GroupNormalization"),
      .inputs = {x.min_rank(2), Port{"scale"}.like(0).trainable(),
                 Port{"bias"}.like(0).trainable()},
      .attributes = {epsilon, stash_type, attribute::required("num_groups", TENON_ATTRIBUTE_INT)},
      .infer = infer_group_normalization<>,
      .decompose = decompose_group_normalization};
  return {
      {.op = onnx_op("LpNormalization"),
       .inputs = {x},
       .attributes = {last_axis, with_default("p", 2)},
       .infer = infer_lp_normalization,
       .decompose = decompose_lp_normalization},
      mean_variance,
      revised(mean_variance, mean_variance.decompose, {with_default("epsilon", 1e-9F)}),
      {.op = onnx_op("LRN"),
       .inputs = {x.min_rank(2)},
       .attributes = {with_default("alpha", 1e-4F), with_default("beta", 0.75F),
                      with_default("bias", 1.0F), attribute::required("size", TENON_ATTRIBUTE_INT)},
       .infer = infer_lrn},
      {.op = onnx_op("BatchNormalization"),
       .inputs = {x.min_rank(1),
                  Port{"scale", floats}.trainable(),
                  Port{"B", floats}.trainable(),
                  {"input_mean", floats},
                  {"input_var", floats}},
       .attributes = {epsilon, with_default("momentum", 0.9F), with_default("training_mode", 0)},
       .infer = infer_batch_normalization,
       .max_outputs = 3,
       .decompose = decompose_batch_normalization},
      instance,
      channels_last_form(instance, "InstanceNormalizationChannelsLast",
                         infer_per_channel<TENON_CHANNELS_LAST>),
      group,
      channels_last_form(group, "GroupNormalizationChannelsLast",
                         infer_group_normalization<TENON_CHANNELS_LAST>),
      {.op = onnx_op("LayerNormalization"),
       .inputs = {x, Port{"Scale"}.like(0).trainable(), Port{"B"}.like(0).optional().trainable()},
       .attributes = {last_axis, epsilon, stash_type},
       .infer = infer_layer_normalization,
       .max_outputs = 3,
       .decompose = decompose_layer_normalization},
  };
}

}  // namespace

const Family normalization_family = kept_schemas<normalization_table>;

}  // namespace tenon::core::ops
