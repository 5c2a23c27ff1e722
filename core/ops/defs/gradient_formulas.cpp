// Gradient operators that decompose into a few elementwise operators and reductions. A backend with
// a kernel for one avoids the intermediate tensors. docs/internals/gradients.md defines them.
#include <limits>
#include <numbers>

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_pair(InferenceContext& node) {
  TRY(check_shape(node, 1, "dY", node.input(0).dims));
  return infer_same(node);
}

Result<TensorTypes> infer_softmax_gradient(InferenceContext& node) {
  TRY(canonicalize_axis(node, node.input(0).rank()));
  return infer_pair(node);
}

Result<TensorTypes> infer_layer_normalization_gradient(InferenceContext& node) {
  const TensorType x = node.input(0);
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, x.rank()));
  const TensorType row{x.element, {x.dims.begin() + axis, x.dims.end()}};
  TRY(check_shape(node, 1, "Scale", row.dims));
  TRY(check_shape(node, 2, "dY", x.dims));
  return TensorTypes{x, row, row};
}

ValueId times(DecompositionBuilder& node, ValueId a, ValueId b) {
  return node.apply("Mul", {a, b});
}
ValueId one_minus(DecompositionBuilder& node, ValueId x) {
  return node.apply("Sub", {node.number(1), x});
}
ValueId affine(DecompositionBuilder& node, ValueId x, float factor, float shift) {
  const ValueId scaled = times(node, x, node.number(factor));
  return node.apply("Add", {scaled, node.number(shift)});
}

Decomposed with_slope(DecompositionBuilder& node, ValueId slope) {
  return node.finish({times(node, node.value(1), slope)});
}

Decomposed decompose_clip_gradient(DecompositionBuilder& node) {
  const ValueId y = node.value(0);
  const ValueId above = node.apply("Greater", {y, node.number(node.attribute<float>("min"))});
  const ValueId below = node.apply("Less", {y, node.number(node.attribute<float>("max"))});
  const ValueId passes = node.apply("And", {above, below});
  return node.finish({node.apply("Where", {passes, node.value(1), node.number(0)})});
}

Decomposed decompose_sigmoid_gradient(DecompositionBuilder& node) {
  const ValueId y = node.value(0);
  return with_slope(node, times(node, y, one_minus(node, y)));
}

Decomposed decompose_tanh_gradient(DecompositionBuilder& node) {
  const ValueId y = node.value(0);
  return with_slope(node, one_minus(node, times(node, y, y)));
}

// Gelu is x (1 + s(x)) / 2, where s is an Erf or a Tanh.
Decomposed decompose_gelu_gradient(DecompositionBuilder& node) {
  constexpr float steepness = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  constexpr float cubic = 0.044715F * steepness;
  const ValueId x = node.value(0);
  const ValueId square = times(node, x, x);
  ValueId curve;
  ValueId slope;
  if (node.attribute<std::string>("approximate") == "tanh") {
    curve = node.apply("Tanh", {times(node, x, affine(node, square, cubic, steepness))});
    const ValueId outer = one_minus(node, times(node, curve, curve));
    slope = times(node, outer, affine(node, square, 3 * cubic, steepness));
  } else {
    curve = node.apply("Erf", {times(node, x, node.number(std::numbers::sqrt2_v<float> / 2))});
    const ValueId bell = node.apply("Exp", {times(node, square, node.number(-0.5F))});
    slope = times(node, bell, node.number(steepness));
  }
  const ValueId sum = node.apply("Add", {curve, times(node, x, slope)});
  return with_slope(node, affine(node, sum, 0.5F, 0.5F));
}

Decomposed decompose_hard_swish_gradient(DecompositionBuilder& node) {
  const ValueId x = node.value(0);
  const ValueId ramp = affine(node, x, 1.0F / 3, 0.5F);
  const ValueId is_high = node.apply("GreaterOrEqual", {x, node.number(3)});
  const ValueId rest = node.apply("Where", {is_high, node.number(1), ramp});
  const ValueId is_low = node.apply("LessOrEqual", {x, node.number(-3)});
  return with_slope(node, node.apply("Where", {is_low, node.number(0), rest}));
}

Decomposed decompose_swish_gradient(DecompositionBuilder& node) {
  const float alpha = node.attribute<float>("alpha");
  const ValueId x = alpha == 1 ? node.value(0) : times(node, node.value(0), node.number(alpha));
  const ValueId gate = node.apply("Sigmoid", {x});
  const ValueId bend = times(node, x, one_minus(node, gate));
  return with_slope(node, times(node, gate, node.apply("Add", {bend, node.number(1)})));
}

Decomposed decompose_softmax_gradient(DecompositionBuilder& node) {
  const ValueId y = to_accumulator(node, 0);
  const ValueId dy = to_accumulator(node, 1);
  const ValueId axes = node.list({node.attribute<int64_t>("axis")});
  const ValueId mean = node.apply("ReduceSum", {times(node, y, dy), axes});
  return node.finish({from_accumulator(node, times(node, y, node.apply("Sub", {dy, mean})))});
}

Decomposed decompose_layer_normalization_gradient(DecompositionBuilder& node) {
  const size_t rank = node.input(0).rank();
  TRY_ASSIGN(const int64_t axis, resolve_axis(node.attribute<int64_t>("axis"), rank));
  const auto mean = [&](ValueId x) {
    return node.apply("ReduceMean", {x, node.list(axis_range(axis, rank))});
  };
  const auto centred = [&](ValueId x) { return node.apply("Sub", {x, mean(x)}); };
  const auto sum_rows = [&](ValueId x) {
    return from_accumulator(node, node.apply("ReduceSum", {x, node.list(axis_range(0, axis))},
                                             {{"keepdims", 0}, {"noop_with_empty_axes", 1}}));
  };
  const ValueId epsilon =
      node.number(node.attribute<float>("epsilon"), accumulator_type(node.input(0).element));
  const ValueId offset = centred(to_accumulator(node, 0));
  const ValueId variance = mean(times(node, offset, offset));
  const ValueId deviation = node.apply("Sqrt", {node.apply("Add", {variance, epsilon})});
  const ValueId standard = node.apply("Div", {offset, deviation});
  const ValueId dy = to_accumulator(node, 2);
  const ValueId scaled = times(node, dy, to_accumulator(node, 1));
  const ValueId along = times(node, standard, mean(times(node, scaled, standard)));
  const ValueId across = node.apply("Sub", {centred(scaled), along});

  std::vector<ValueId> outputs(node.output_count());
  outputs[0] = from_accumulator(node, node.apply("Div", {across, deviation}));
  if (node.has_output(1)) outputs[1] = sum_rows(times(node, dy, standard));
  if (node.has_output(2)) outputs[2] = sum_rows(dy);
  return node.finish(std::move(outputs));
}

// These are deliberately not OpKind::elementwise, so that the layout pass leaves each in the same
// layout as its forward node.
constexpr OpSchema formula(Name name, Name operand, Decomposition decompose,
                           AttributeList attributes = {}, ShapeInferenceFn infer = infer_pair) {
  return {.op = tenon_op(name),
          .inputs = {{operand, elements::floats}, Port{"dY"}.like(0)},
          .attributes = attributes,
          .infer = infer,
          .decompose = decompose};
}

constexpr OpSchemas gradient_formulas_table() {
  using attribute::with_default;
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const AttributeSpec last_axis = with_default("axis", -1);
  return {
      formula("ClipGradient", "Y", decompose_clip_gradient,
              {with_default("min", -infinity), with_default("max", infinity),
               attribute::optional("forward", TENON_ATTRIBUTE_STRING)}),
      formula("SigmoidGradient", "Y", decompose_sigmoid_gradient),
      formula("TanhGradient", "Y", decompose_tanh_gradient),
      formula("GeluGradient", "X", decompose_gelu_gradient,
              {with_default("approximate", "none", "none tanh")}),
      formula("HardSwishGradient", "X", decompose_hard_swish_gradient),
      formula("SwishGradient", "X", decompose_swish_gradient, {with_default("alpha", 1.0F)}),
      formula("SoftmaxGradient", "Y", decompose_softmax_gradient, {last_axis},
              infer_softmax_gradient),
      {.op = tenon_op("LayerNormalizationGradient"),
       .inputs = {{"X", elements::floats}, Port{"Scale"}.like(0), Port{"dY"}.like(0)},
       .attributes = {last_axis, with_default("epsilon", 1e-5F)},
       .infer = infer_layer_normalization_gradient,
       .max_outputs = 3,
       .decompose = decompose_layer_normalization_gradient},
  };
}

}  // namespace

const Family gradient_formulas_family = kept_schemas<gradient_formulas_table>;

}  // namespace tenon::core::ops
