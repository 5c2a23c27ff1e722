#include "base/activation.hpp"

#include "base/stored_numbers.hpp"

namespace tenon::cpu {
namespace {

constexpr std::pair<std::string_view, Activation> fixed_activations[] = {
    {"Relu", {Unary::clamp, 0}}, {"Sigmoid", {Unary::sigmoid}},
    {"Tanh", {Unary::tanh}},     {"HardSwish", {Unary::hard_swish, 1.F / 6, 0.5F}},
    {"Erf", {Unary::erf}},       {"Exp", {Unary::exp}},
    {"Sqrt", {Unary::sqrt}},     {"Reciprocal", {Unary::reciprocal}},
    {"Abs", {Unary::abs}},       {"Neg", {Unary::negate}},
    {"Floor", {Unary::floor}},   {"Ceil", {Unary::ceil}},
    {"Round", {Unary::round}},   {"Sign", {Unary::sign}},
    {"Log", {Unary::log}},       {"Log1p", {Unary::log1p}},
    {"Expm1", {Unary::expm1}},   {"Softplus", {Unary::softplus}},
    {"Mish", {Unary::mish}},     {"Sin", {Unary::sin}},
    {"Cos", {Unary::cos}},       {"Asin", {Unary::asin}},
    {"Acos", {Unary::acos}},     {"Atan", {Unary::atan}},
    {"Tan", {Unary::tan}},       {"Sinh", {Unary::sinh}},
    {"Cosh", {Unary::cosh}},     {"Asinh", {Unary::asinh}},
    {"Acosh", {Unary::acosh}},   {"Atanh", {Unary::atanh}},
};

std::optional<Activation> clip_activation(Node node) {
  Activation clamp;
  for (const auto& [bound, field] :
       {std::pair(node.input(1), &clamp.alpha), std::pair(node.input(2), &clamp.beta)}) {
    if (bound && !(bound.is_constant() && is_real(bound))) return std::nullopt;
    if (bound) *field = StoredNumbers(bound).real(0);
  }
  return clamp;
}

// Pow(x, 2) is common because exporters use it for the variance in a layer normalisation.
bool is_square(Node node) {
  const Value exponent = node.input(1);
  return node.op() == "Pow" && exponent.is_constant() && is_plain_float(exponent) &&
         exponent.type().count() == 1 && exponent.at<float>(0) == 2;
}

}  // namespace

bool is_known(Node node) {
  return node.is_standard() || node.is("", "Log1p", 29) || node.is("", "Expm1", 29) ||
         node.is("", "Attention", 29);
}

std::optional<Activation> Activation::of(Node node) {
  if (!is_known(node) || !is_real(node.output())) return std::nullopt;
  for (const auto& [op, activation] : fixed_activations)
    if (node.op() == op) return activation;
  if (is_square(node)) return Activation{Unary::square};
  if (node.op() == "Swish" && node.real("alpha") == 1) return Activation{Unary::silu};
  if (node.op() == "Clip") return clip_activation(node);
  if (node.op() == "LeakyRelu") return Activation{Unary::leaky_relu, node.real("alpha")};
  if (node.op() == "Elu") return Activation{Unary::elu, node.real("alpha"), 1};
  if (node.op() == "Selu")
    return Activation{Unary::elu, node.real("alpha") * node.real("gamma"), node.real("gamma")};
  if (node.op() == "HardSigmoid")
    return Activation{Unary::hard_sigmoid, node.real("alpha"), node.real("beta")};
  if (node.op() == "Gelu")
    return Activation{node.text("approximate") == "tanh" ? Unary::gelu_tanh : Unary::gelu};
  return std::nullopt;
}

}  // namespace tenon::cpu
