// Elementwise operators whose inputs are broadcast to one shape.
#include "ops/families.hpp"
#include "ops/rules.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> broadcast_inputs(const Inference& node, tenon_element element) {
  Dims dims;
  for (size_t i = 0; i < node.input_count(); ++i) {
    TRY_ASSIGN(dims, broadcast(dims, node.input(i).dims));
  }
  return one_output(element, std::move(dims));
}

Result<TensorTypes> infer_arithmetic(Inference& node) {
  return broadcast_inputs(node, node.input(0).element);
}
Result<TensorTypes> infer_comparison(Inference& node) { return broadcast_inputs(node, TENON_BOOL); }
Result<TensorTypes> infer_where(Inference& node) {
  return broadcast_inputs(node, node.input(1).element);
}

Result<TensorTypes> infer_prelu(Inference& node) {
  TRY(check_broadcasts_to(node, 1, "slope", node.input(0).dims));
  return infer_same(node);
}

// Each gives false where it has no exact answer, which leaves the node to a kernel.
bool add(int64_t a, int64_t b, int64_t& out) { return !__builtin_add_overflow(a, b, &out); }
bool subtract(int64_t a, int64_t b, int64_t& out) { return !__builtin_sub_overflow(a, b, &out); }
bool multiply(int64_t a, int64_t b, int64_t& out) { return !__builtin_mul_overflow(a, b, &out); }
bool divide(int64_t a, int64_t b, int64_t& out) {
  if (b == 0 || (a == INT64_MIN && b == -1)) return false;
  out = a / b;
  return true;
}

void carry_result(Inference& node, bool (*compute)(int64_t, int64_t, int64_t&)) {
  const auto a = node.carried(0);
  const auto b = node.carried(1);
  if (!a || !b) return;
  Dims contents(a->size() == 1 ? b->size() : a->size());
  for (size_t i = 0; i < contents.size(); ++i)
    if (!compute((*a)[i % a->size()], (*b)[i % b->size()], contents[i])) return;
  node.carry(std::move(contents));
}

template <auto Compute>
Result<TensorTypes> infer_carrying(Inference& node) {
  auto types = infer_arithmetic(node);
  if (types) carry_result(node, Compute);
  return types;
}

ValueId total(Expansion& node) {
  ValueId sum = node.value(0);
  for (size_t i = 1; i < node.input_count(); ++i) sum = node.apply("Add", {sum, node.value(i)});
  return sum;
}

Expanded expand_sum(Expansion& node) {
  return node.finish(
      {node.input_count() == 1 ? node.apply("Identity", {node.value(0)}) : total(node)});
}

Expanded expand_mean(Expansion& node) {
  const ValueId count = node.number(static_cast<float>(node.input_count()));
  return node.finish({node.apply("Div", {total(node), count})});
}

OpSchema elementwise(std::string_view name, std::vector<Port> inputs, ShapeRule infer,
                     Decomposition decompose = nullptr) {
  return {.op = Operator::onnx(name),
          .inputs = std::move(inputs),
          .infer = infer,
          .kind = OpKind::elementwise,
          .decompose = decompose};
}

OpSchema binary(std::string_view name, ElementSet allowed, ShapeRule infer) {
  return elementwise(name, {{"A", allowed}, Port{"B"}.like(0)}, infer);
}

OpSchema variadic(std::string_view name, ElementSet allowed, Decomposition decompose = nullptr) {
  return elementwise(name, {Port{"data", allowed}.variadic()}, infer_arithmetic, decompose);
}

}  // namespace

OpSchemas broadcasting() {
  using elements::numbers;
  OpSchema mod = binary("Mod", numbers, infer_arithmetic);
  mod.attributes = {attribute::with_default("fmod", 0)};
  OpSchemas schemas{
      binary("Add", numbers, infer_carrying<add>),
      binary("Sub", numbers, infer_carrying<subtract>),
      binary("Mul", numbers, infer_carrying<multiply>),
      binary("Div", numbers, infer_carrying<divide>),
      mod,
      binary("Equal", numbers | elements::boolean, infer_comparison),
      variadic("Min", numbers),
      variadic("Max", numbers),
      variadic("Sum", numbers, expand_sum),
      variadic("Mean", elements::floats, expand_mean),
      elementwise("Pow", {{"X", numbers}, {"Y", numbers}}, infer_arithmetic),
      elementwise("PRelu", {{"X", numbers}, Port{"slope"}.like(0)}, infer_prelu),
      elementwise("Where", {{"condition", elements::boolean}, {"X"}, Port{"Y"}.like(1)},
                  infer_where),
  };
  for (const char* name : {"Greater", "GreaterOrEqual", "Less", "LessOrEqual"})
    schemas.push_back(binary(name, numbers, infer_comparison));
  for (const char* name : {"And", "Or", "Xor"})
    schemas.push_back(binary(name, elements::boolean, infer_comparison));
  return schemas;
}

}  // namespace tenon::core::ops
