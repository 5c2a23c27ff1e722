#include "ops/boxes.hpp"
#include "ops/operators.hpp"

namespace tenon::opencl {
namespace {

BoxOperand operand_of(const Request& request, Value value) {
  if (!value) return {};
  return broadcast(request.launches.input(value), value.dims(), request.pattern.result.rank());
}

Box box_of(const Request& request, Value a, Value b = {}) {
  const DimsView dims = request.pattern.result.dims();
  return {dims.to_vector(), operand_of(request, a), operand_of(request, b),
          operand_of(request, request.pattern.addend), dense(request.output(), dims)};
}

// Folds the inputs from left to right, with one launch per additional input.
Status chain_binary(const Request& request, const std::function<int(size_t input)>& function_for) {
  const Node node = request.head();
  Box box = box_of(request, node.input(0));
  if (node.inputs().size() == 1) return launch_binary(request.launches, box, binary_copy);
  for (size_t i = 1; i < node.inputs().size(); ++i) {
    if (!node.input(i)) continue;
    box.b = operand_of(request, node.input(i));
    TENON_TRY(launch_binary(request.launches, box, function_for(i), request.pattern.activation));
    box.a = box.output;
  }
  return {};
}

template <int Function>
Status binary(const Request& request) {
  return chain_binary(request, [](size_t /*input*/) { return Function; });
}

// Fusing an Add makes a decomposed batch normalisation (Mul, then Add) a single pass.
Fusions binary_fusions(Node node) {
  if (node.inputs().size() != 2) return {};
  return {.addends = Addends::broadcast, .activation = true};
}

Status activate(const Request& request) {
  if (const auto activation = activation_of(request.head()))
    return launch_binary(request.launches, box_of(request, request.head().input(0)), binary_copy,
                         *activation);
  // This is a Clip with non-constant bounds.
  return chain_binary(request, [](size_t input) { return input == 1 ? binary_max : binary_min; });
}

// Exporters leave float32 to float32 Casts, which would otherwise cost two host transfers.
Status cast(const Request& request) { return binary<binary_copy>(request); }

InputUse activation_use(Node node, size_t input) {
  return input == 0 || !activation_of(node) ? InputUse::device : InputUse::parameter;
}

Status launch_unary(const Request& request, int function) {
  const Node node = request.head();
  const Tuning& tuning = request.launches.tuning();
  const Box box = box_of(request, node.input(0), node.input(1));
  TENON_TRY_ASSIGN(const LoopNest loops, box.loop_nest(tuning));
  return request.launches.add("unary", UnaryParams{loops, function, node.real("alpha")},
                              items_of(loops, tuning), {box.a.ref, box.b.ref, box.output.ref});
}

template <int Function>
Status unary(const Request& request) {
  return launch_unary(request, Function);
}

Status gelu(const Request& request) {
  const bool approximates = request.head().text("approximate") == "tanh";
  return launch_unary(request, approximates ? unary_gelu_tanh : unary_gelu);
}

// Pow(x, 2), which exporters use for the variance in a normalisation, runs as a multiplication.
Status power(const Request& request) {
  const Value base = request.head().input(0);
  const Value exponent = request.head().input(1);
  if (exponent.is_constant() && exponent.type().count() == 1 && exponent.at<float>(0) == 2)
    return launch_binary(request.launches, box_of(request, base, base), binary_multiply);
  return launch_unary(request, unary_power);
}

using Entry = std::pair<const char*, decltype(Operator::specialize)>;

constexpr Entry binary_operators[] = {
    {"Add", binary<binary_add>},      {"Sub", binary<binary_subtract>},
    {"Mul", binary<binary_multiply>}, {"Div", binary<binary_divide>},
    {"Min", binary<binary_min>},      {"Max", binary<binary_max>},
    {"PRelu", binary<binary_prelu>},
};

constexpr Entry unary_operators[] = {
    {"Abs", unary<unary_abs>},
    {"Ceil", unary<unary_ceil>},
    {"Cos", unary<unary_cos>},
    {"Elu", unary<unary_elu>},
    {"Erf", unary<unary_erf>},
    {"Exp", unary<unary_exp>},
    {"Floor", unary<unary_floor>},
    {"Gelu", gelu},
    {"Log", unary<unary_log>},
    {"Neg", unary<unary_negate>},
    {"Pow", power},
    {"Reciprocal", unary<unary_reciprocal>},
    {"Round", unary<unary_round>},
    {"Sin", unary<unary_sin>},
    {"Softplus", unary<unary_softplus>},
    {"Sqrt", unary<unary_sqrt>},
    {"Tanh", unary<unary_tanh>},
};

}  // namespace

Operators elementwise() {
  Operators operators;
  for (const auto& [name, specialize] : binary_operators)
    operators.push_back({name, specialize, all_on_device, nullptr, binary_fusions});
  for (const auto& [name, specialize] : unary_operators)
    operators.push_back({name, specialize, all_on_device});
  for (const char* name : {"Relu", "Clip", "LeakyRelu", "Sigmoid", "HardSigmoid", "HardSwish"})
    operators.push_back({name, activate, activation_use});
  operators.push_back({"Cast", cast});
  for (Operator& op : operators) op.works_in_place = true;
  return operators;
}

}  // namespace tenon::opencl
