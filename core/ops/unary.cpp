// Functions of one element: mathematics, activations, tests and Cast.
#include "ops/families.hpp"
#include "ops/rules.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_test(Inference& node) {
  return one_output(TENON_BOOL, node.input(0).dims);
}

Result<TensorTypes> infer_gelu(Inference& node) {
  TRY(check_choice(node, "approximate", {"none", "tanh"}));
  return infer_same(node);
}

Result<TensorTypes> infer_clip(Inference& node) {
  TRY(check_scalar(node, 1, "min"));
  TRY(check_scalar(node, 2, "max"));
  return infer_same(node);
}

Result<TensorTypes> infer_cast(Inference& node) {
  const int64_t to = node.attribute<int64_t>("to");
  if (to <= TENON_UNDEFINED || to > INT32_MAX) return invalid("{} is no element type", to);
  const auto element = static_cast<tenon_element>(to);
  if (!elements::any.contains(element))
    return fail(TENON_UNSUPPORTED, "the element type {} (number {}) is not supported",
                tenon_element_name(element), to);
  if (auto contents = node.carried(0)) node.carry(std::move(*contents));
  return one_output(element, node.input(0).dims);
}

// max(x, 0) + alpha * (exp(min(x, 0) / width) - 1)
ValueId exponential_unit(Expansion& node, float width) {
  const ValueId x = node.value(0);
  ValueId below = node.apply("Min", {x, node.number(0)});
  if (width != 1) below = node.apply("Div", {below, node.number(width)});
  const ValueId curve = node.apply("Sub", {node.apply("Exp", {below}), node.number(1)});
  const ValueId scaled = node.apply("Mul", {curve, node.number(node.attribute<float>("alpha"))});
  return node.apply("Add", {node.apply("Relu", {x}), scaled});
}

Expanded expand_elu(Expansion& node) { return node.finish({exponential_unit(node, 1)}); }

Expanded expand_celu(Expansion& node) {
  return node.finish({exponential_unit(node, node.attribute<float>("alpha"))});
}

Expanded expand_selu(Expansion& node) {
  const ValueId gamma = node.number(node.attribute<float>("gamma"));
  return node.finish({node.apply("Mul", {exponential_unit(node, 1), gamma})});
}

Expanded expand_softsign(Expansion& node) {
  const ValueId x = node.value(0);
  const ValueId divisor = node.apply("Add", {node.apply("Abs", {x}), node.number(1)});
  return node.finish({node.apply("Div", {x, divisor})});
}

Expanded expand_mish(Expansion& node) {
  const ValueId x = node.value(0);
  return node.finish({node.apply("Mul", {x, node.apply("Tanh", {node.apply("Softplus", {x})})})});
}

Expanded expand_thresholded_relu(Expansion& node) {
  const ValueId x = node.value(0);
  const ValueId passes = node.apply("Greater", {x, node.number(node.attribute<float>("alpha"))});
  return node.finish({node.apply("Where", {passes, x, node.number(0)})});
}

struct Function {
  std::string_view name;
  ElementSet allowed = elements::floats;
  std::vector<AttributeSpec> attributes;
  ShapeRule infer = infer_same;
  Decomposition decompose = nullptr;
};

}  // namespace

OpSchemas unary() {
  using attribute::with_default;
  OpSchemas schemas{{.op = Operator::onnx("Clip"),
                     .inputs = {{"input", elements::numbers},
                                Port{"min"}.like(0).optional(),
                                Port{"max"}.like(0).optional()},
                     .infer = infer_clip,
                     .kind = OpKind::elementwise}};
  const auto add = [&](const Function& function) {
    schemas.push_back({.op = Operator::onnx(function.name),
                       .inputs = {{"X", function.allowed}},
                       .attributes = function.attributes,
                       .infer = function.infer,
                       .kind = OpKind::elementwise,
                       .decompose = function.decompose});
  };

  for (const char* name :
       {"Acos",    "Acosh", "Asin", "Asinh",    "Atan",      "Atanh", "Ceil",       "Cos",
        "Cosh",    "Erf",   "Exp",  "Floor",    "HardSwish", "Log",   "Reciprocal", "Round",
        "Sigmoid", "Sin",   "Sinh", "Softplus", "Sqrt",      "Tan",   "Tanh"})
    add({name});
  for (const char* name : {"Abs", "Neg", "Relu", "Sign"}) add({name, elements::numbers});
  add({"Not", elements::boolean});
  add({.name = "IsNaN", .infer = infer_test});
  add({.name = "IsInf",
       .attributes = {with_default("detect_negative", 1), with_default("detect_positive", 1)},
       .infer = infer_test});
  add({.name = "Cast",
       .allowed = elements::any,
       .attributes = {attribute::required("to", TENON_ATTRIBUTE_INT), with_default("saturate", 1),
                      with_default("round_mode", "up")},
       .infer = infer_cast});

  add({.name = "LeakyRelu", .attributes = {with_default("alpha", 0.01F)}});
  add({.name = "HardSigmoid",
       .attributes = {with_default("alpha", 0.2F), with_default("beta", 0.5F)}});
  add({.name = "Gelu", .attributes = {with_default("approximate", "none")}, .infer = infer_gelu});
  add({.name = "Elu", .attributes = {with_default("alpha", 1.0F)}, .decompose = expand_elu});
  add({.name = "Celu", .attributes = {with_default("alpha", 1.0F)}, .decompose = expand_celu});
  add({.name = "Selu",
       .attributes = {with_default("alpha", 1.67326319F), with_default("gamma", 1.05070102F)},
       .decompose = expand_selu});
  add({.name = "Softsign", .decompose = expand_softsign});
  add({.name = "Mish", .decompose = expand_mish});
  add({.name = "ThresholdedRelu",
       .attributes = {with_default("alpha", 1.0F)},
       .decompose = expand_thresholded_relu});
  return schemas;
}

}  // namespace tenon::core::ops
