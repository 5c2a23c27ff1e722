// Elementwise operators whose inputs are broadcast to one shape.
#include "ops/data_propagation.hpp"
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> broadcast_inputs(const InferenceContext& node, tenon_element element) {
  Dims dims;
  for (size_t i = 0; i < node.input_count(); ++i) {
    TRY_ASSIGN(dims, broadcast(dims, node.input(i).dims));
  }
  return one_output(element, std::move(dims));
}

Result<TensorTypes> infer_arithmetic(InferenceContext& node) {
  return broadcast_inputs(node, node.input(0).element);
}
Result<TensorTypes> infer_comparison(InferenceContext& node) {
  return broadcast_inputs(node, TENON_BOOL);
}

Result<TensorTypes> infer_where(InferenceContext& node) {
  TRY_ASSIGN(TensorTypes types, broadcast_inputs(node, node.input(1).element));
  const auto conditions = broadcast_contents(node, 0, types[0].dims);
  const auto chosen = broadcast_contents(node, 1, types[0].dims);
  auto results = broadcast_contents(node, 2, types[0].dims);
  if (!conditions || !chosen || !results) return types;
  for (size_t i = 0; i < results->size(); ++i)
    if ((*conditions)[i] != 0) (*results)[i] = (*chosen)[i];
  node.propagate(std::move(*results));
  return types;
}

Result<TensorTypes> infer_prelu(InferenceContext& node) {
  TRY(check_broadcasts_to(node, 1, "slope", node.input(0).dims));
  return infer_same(node);
}

template <Arithmetic Combine>
Result<TensorTypes> infer_propagating_binary(InferenceContext& node) {
  TRY_ASSIGN(TensorTypes types, infer_arithmetic(node));
  propagate_elementwise(node, types[0].dims, Combine);
  return types;
}

ValueId sum_of_inputs(DecompositionBuilder& node) {
  ValueId sum = node.value(0);
  for (size_t i = 1; i < node.input_count(); ++i) sum = node.apply("Add", {sum, node.value(i)});
  return sum;
}

Decomposed decompose_sum(DecompositionBuilder& node) {
  return node.finish(
      {node.input_count() == 1 ? node.apply("Identity", {node.value(0)}) : sum_of_inputs(node)});
}

Decomposed decompose_mean(DecompositionBuilder& node) {
  const ValueId count = node.number(static_cast<float>(node.input_count()));
  return node.finish({node.apply("Div", {sum_of_inputs(node), count})});
}

constexpr OpSchema elementwise(Name name, PortList inputs, ShapeInferenceFn infer,
                               Decomposition decompose = nullptr) {
  return {.op = onnx_op(name),
          .inputs = inputs,
          .infer = infer,
          .kind = OpKind::elementwise,
          .decompose = decompose};
}

constexpr OpSchema binary(Name name, ElementSet allowed, ShapeInferenceFn infer) {
  return elementwise(name, {{"A", allowed}, Port{"B"}.like(0)}, infer);
}

constexpr OpSchema variadic(Name name, ElementSet allowed, ShapeInferenceFn infer,
                            Decomposition decompose = nullptr) {
  return elementwise(name, {Port{"data", allowed}.variadic()}, infer, decompose);
}

constexpr OpSchemas binary_table() {
  using elements::numbers;
  OpSchema mod = binary("Mod", numbers, infer_propagating_binary<exact::remainder>);
  mod.attributes = {attribute::with_default("fmod", 0)};
  OpSchema shift =
      binary("BitShift", {TENON_UINT8, TENON_UINT16, TENON_UINT32, TENON_UINT64}, infer_arithmetic);
  shift.attributes = {
      {"direction", TENON_ATTRIBUTE_STRING, /*is_required=*/true, {}, "LEFT RIGHT"}};
  OpSchemas schemas{
      binary("Add", numbers, infer_propagating_binary<exact::add>),
      binary("Sub", numbers, infer_propagating_binary<exact::subtract>),
      binary("Mul", numbers, infer_propagating_binary<exact::multiply>),
      binary("Div", numbers, infer_propagating_binary<exact::divide>),
      mod,
      shift,
      binary("Equal", numbers | elements::boolean, infer_comparison),
      variadic("Min", numbers, infer_propagating_binary<exact::smaller>),
      variadic("Max", numbers, infer_propagating_binary<exact::larger>),
      variadic("Sum", numbers, infer_arithmetic, decompose_sum),
      variadic("Mean", elements::floats, infer_arithmetic, decompose_mean),
      elementwise("Pow", {{"X", numbers}, {"Y", numbers}}, infer_arithmetic),
      elementwise("PRelu", {{"X", numbers}, Port{"slope"}.like(0).trainable()}, infer_prelu),
      elementwise("Where", {{"condition", elements::boolean}, {"X"}, Port{"Y"}.like(1)},
                  infer_where),
  };
  for (const char* name : {"Greater", "GreaterOrEqual", "Less", "LessOrEqual"})
    schemas.push_back(binary(name, numbers, infer_comparison));
  for (const char* name : {"And", "Or", "Xor"})
    schemas.push_back(binary(name, elements::boolean, infer_comparison));
  for (const char* name : {"BitwiseAnd", "BitwiseOr", "BitwiseXor"})
    schemas.push_back(binary(name, elements::integers, infer_arithmetic));
  return schemas;
}

}  // namespace

const Family binary_family = kept_schemas<binary_table>;

}  // namespace tenon::core::ops
