#include "ops/boxes.hpp"
#include "ops/operators.hpp"

namespace tenon::opencl {
namespace {

Side side_of(const Request& request, Value value) {
  if (!value) return {};
  return spread(request.launches.input(value), value.dims(), request.pattern.result.rank());
}

Box box_of(const Request& request, Value a, Value b = {}) {
  const DimsView dims = request.pattern.result.dims();
  return {dims.to_vector(), side_of(request, a), side_of(request, b),
          side_of(request, request.pattern.addend), dense(request.output(), dims)};
}

// Combines the first input with each of the others in turn.
Status combine_all(const Request& request, const std::function<int(size_t input)>& function_for) {
  const Node node = request.head();
  Box box = box_of(request, node.input(0));
  if (node.inputs().size() == 1) return combine(request.launches, box, combine_first);
  for (size_t i = 1; i < node.inputs().size(); ++i) {
    if (!node.input(i)) continue;
    box.b = side_of(request, node.input(i));
    TENON_TRY(combine(request.launches, box, function_for(i), request.pattern.activation));
    box.a = box.output;
  }
  return {};
}

template <int Function>
Status arithmetic(const Request& request) {
  return combine_all(request, [](size_t /*input*/) { return Function; });
}

// A batch normalisation arrives as a Mul and an Add, which are then one pass.
Fusions arithmetic_fusions(Node node) {
  if (node.inputs().size() != 2) return {};
  return {.addends = Addends::broadcast, .activation = true};
}

Status activate(const Request& request) {
  if (const auto activation = activation_of(request.head()))
    return combine(request.launches, box_of(request, request.head().input(0)), combine_first,
                   *activation);
  // A Clip whose bounds are computed.
  return combine_all(request, [](size_t input) { return input == 1 ? combine_max : combine_min; });
}

// Exporters leave casts from float32 to float32, which would otherwise cost two transfers.
Status cast(const Request& request) { return arithmetic<combine_first>(request); }

Use activation_use(Node node, size_t input) {
  return input == 0 || !activation_of(node) ? Use::device : Use::parameter;
}

Status transform_with(const Request& request, int function) {
  const Node node = request.head();
  const Tuning& tuning = request.launches.tuning();
  const Box box = box_of(request, node.input(0), node.input(1));
  TENON_TRY_ASSIGN(const Walk walk, box.walk(tuning));
  return request.launches.add("unary", Transformation{walk, function, node.real("alpha")},
                              items_of(walk, tuning), {box.a.place, box.b.place, box.output.place});
}

template <int Function>
Status transform(const Request& request) {
  return transform_with(request, Function);
}

Status gelu(const Request& request) {
  const bool approximates = request.head().text("approximate") == "tanh";
  return transform_with(request, approximates ? transform_gelu_tanh : transform_gelu);
}

// Exporters spell the variance of a normalisation with a square.
Status power(const Request& request) {
  const Value base = request.head().input(0);
  const Value exponent = request.head().input(1);
  if (exponent.is_constant() && exponent.type().count() == 1 && exponent.at<float>(0) == 2)
    return combine(request.launches, box_of(request, base, base), combine_multiply);
  return transform_with(request, transform_power);
}

using Entry = std::pair<const char*, decltype(Operator::specialize)>;

constexpr Entry arithmetics[] = {
    {"Add", arithmetic<combine_add>},      {"Sub", arithmetic<combine_subtract>},
    {"Mul", arithmetic<combine_multiply>}, {"Div", arithmetic<combine_divide>},
    {"Min", arithmetic<combine_min>},      {"Max", arithmetic<combine_max>},
    {"PRelu", arithmetic<combine_prelu>},
};

constexpr Entry transforms[] = {
    {"Abs", transform<transform_abs>},
    {"Ceil", transform<transform_ceil>},
    {"Cos", transform<transform_cos>},
    {"Elu", transform<transform_elu>},
    {"Erf", transform<transform_erf>},
    {"Exp", transform<transform_exp>},
    {"Floor", transform<transform_floor>},
    {"Gelu", gelu},
    {"Log", transform<transform_log>},
    {"Neg", transform<transform_negate>},
    {"Pow", power},
    {"Reciprocal", transform<transform_reciprocal>},
    {"Round", transform<transform_round>},
    {"Sin", transform<transform_sin>},
    {"Softplus", transform<transform_softplus>},
    {"Sqrt", transform<transform_sqrt>},
    {"Tanh", transform<transform_tanh>},
};

}  // namespace

Operators elementwise() {
  Operators operators;
  for (const auto& [name, specialize] : arithmetics)
    operators.push_back({name, specialize, all_on_device, nullptr, arithmetic_fusions});
  for (const auto& [name, specialize] : transforms)
    operators.push_back({name, specialize, all_on_device});
  for (const char* name : {"Relu", "Clip", "LeakyRelu", "Sigmoid", "HardSigmoid", "HardSwish"})
    operators.push_back({name, activate, activation_use});
  operators.push_back({"Cast", cast});
  for (Operator& op : operators) op.works_in_place = true;
  return operators;
}

}  // namespace tenon::opencl
