// Functions of one number. A quantised result must not depend on the instruction set, so it comes
// from a float kernel only if that is correctly rounded, and otherwise from double precision.
#include <cmath>
#include <numbers>

#include "ops/elementwise/lowering.hpp"

namespace tenon::cpu {
namespace {

struct FormulaAttributes {
  double alpha;
  double beta;
  double gamma;
  bool uses_tanh;
};
using Formula = double (*)(double x, const FormulaAttributes& attributes);

namespace formula {

template <double (*Function)(double)>
double of(double x, const FormulaAttributes& /*attributes*/) {
  return Function(x);
}

double reciprocal(double x) { return 1 / x; }
double negate(double x) { return -x; }
double sign(double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double swish(double x) { return x * sigmoid(x); }
double hard_swish(double x) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }
double mish(double x) { return x * std::tanh(softplus(x)); }

double leaky_relu(double x, const FormulaAttributes& with) { return x < 0 ? with.alpha * x : x; }
double elu(double x, const FormulaAttributes& with) {
  return x < 0 ? with.alpha * std::expm1(x) : x;
}
double selu(double x, const FormulaAttributes& with) { return with.gamma * elu(x, with); }
double hard_sigmoid(double x, const FormulaAttributes& with) {
  return std::clamp(with.alpha * x + with.beta, 0.0, 1.0);
}
double gelu(double x, const FormulaAttributes& with) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  if (!with.uses_tanh) return x / 2 * std::erfc(-x / sqrt2);
  return x / 2 * (1 + std::tanh(sqrt2 * inv_sqrtpi * (x + 0.044715 * x * x * x)));
}

}  // namespace formula

Slot apply_formula(Lowering& to, Formula formula, Slot x) {
  const Node node = to.node;
  const FormulaAttributes attributes{node.real("alpha"), node.real("beta"), node.real("gamma"),
                                     node.text("approximate") == "tanh"};
  const Slot wide = to.cast(x, TENON_FLOAT64);
  const auto kernel = [=](const Tile& tile) {
    for (size_t i = 0; i < tile.size; ++i)
      static_cast<double*>(tile.out)[i] = formula(*tile.at<double>(0, i), attributes);
  };
  return to.cast(to.apply(kernel, TENON_FLOAT64, {&wide, 1}), x.element);
}

enum class Rounding { correct, approximate };

Slot lower_function(Lowering& to, Formula formula, Rounding rounding) {
  const auto activation = Activation::of(to.node);
  const Slot x = to.number(0);
  if (activation && (rounding == Rounding::correct || !has_quantized_operand(to.node)))
    return to.apply(*activation, x);
  return apply_formula(to, formula, x);
}

template <Formula Exact, Rounding Kernel = Rounding::approximate>
Slot function(Lowering& to) {
  return lower_function(to, Exact, Kernel);
}

// 16-bit recurrent layers depend on these, and have too many integers for a lookup table.
template <Formula Exact, Function Precise>
Slot gate(Lowering& to) {
  if (has_quantized_operand(to.node) && element_size(to.node.input(0)) > 1)
    return to.apply(Precise, {to.number(0)});
  return function<Exact>(to);
}

bool has_integers(Node node) {
  return !is_quantized(node.input(0)) && !is_floating(node.input(0).element());
}

Slot negated(Lowering& to, Slot x) {
  return to.apply(Function::subtract, {to.constant(x.element, 0), x});
}

Slot lower_neg(Lowering& to) {
  return has_integers(to.node) ? negated(to, to.stored(0))
                               : function<formula::of<formula::negate>, Rounding::correct>(to);
}

Slot lower_abs(Lowering& to) {
  if (!has_integers(to.node)) return function<formula::of<std::fabs>, Rounding::correct>(to);
  const Slot x = to.stored(0);
  return is_signed_integer(x.element) ? to.apply(Function::maximum, {x, negated(to, x)}) : x;
}

Slot lower_sign(Lowering& to) {
  if (!has_integers(to.node)) return function<formula::of<formula::sign>, Rounding::correct>(to);
  Slot x = to.stored(0);
  if (is_signed_integer(x.element))
    x = to.apply(Function::maximum, {x, to.constant(x.element, -1)});
  return to.apply(Function::minimum, {x, to.constant(x.element, 1)});
}

// Quantising keeps the order, so a clamp between equal types can work on the stored integers.
Slot clamp_stored(Lowering& to, Clamp clamp) {
  const Encoding encoding = *integer_encoding_of(to.node.output());
  Slot x = to.stored(0);
  if (const int32_t low = cpu::quantize(clamp.low, encoding);
      !std::isnan(clamp.low) && low > encoding.low)
    x = to.apply(Function::maximum, {x, to.constant(x.element, low)});
  if (const int32_t high = cpu::quantize(clamp.high, encoding);
      !std::isnan(clamp.high) && high < encoding.high)
    x = to.apply(Function::minimum, {x, to.constant(x.element, high)});
  return x;
}

// Relu and Clip. A bound that is NaN has no effect.
Slot lower_clamp(Lowering& to) {
  const Node node = to.node;
  if (const auto activation = Activation::of(node)) {
    if (is_quantized(node.output()) && same_representation(node.input(0), node.output()))
      return clamp_stored(to, activation->clamp());
    return to.apply(*activation, to.number(0));
  }
  Slot x = to.number(0);
  if (node.is("Relu")) return to.apply(Function::maximum, {x, to.constant(x.element, 0)});
  if (x.element == TENON_FLOAT32) {
    const auto bound = [&](size_t input, float open) {
      return node.input(input) ? to.number(input) : to.constant(x.element, open);
    };
    return to.apply(Function::clip, {x, bound(1, Clamp().low), bound(2, Clamp().high)});
  }
  for (const size_t input : {1, 2}) {
    if (!node.input(input)) continue;
    const Slot bound = to.number(input);
    if (x.element == TENON_FLOAT64) {
      const Slot is_beyond =
          input == 1 ? to.apply(Function::less, {x, bound}) : to.apply(Function::less, {bound, x});
      x = to.apply(Function::select, {is_beyond, bound, x});
    } else {
      x = to.apply(input == 1 ? Function::maximum : Function::minimum, {x, bound});
    }
  }
  return x;
}

const char* swish_unsupported_reason(Node node) {
  return node.real("alpha") == 1 ? nullptr : "its kernel needs an alpha of 1";
}

constexpr ElementwiseOperators maths_table() {
  using formula::of;
  constexpr TypeConstraint reals{types::reals, has_tile_types};
  constexpr TypeConstraint numbers{types::numbers, has_tile_types};
  return {
      {"Abs", lower_abs, numbers},
      {"Acos", function<of<std::acos>>, reals},
      {"Acosh", function<of<std::acosh>>, reals},
      {"Asin", function<of<std::asin>>, reals},
      {"Asinh", function<of<std::asinh>>, reals},
      {"Atan", function<of<std::atan>>, reals},
      {"Atanh", function<of<std::atanh>>, reals},
      {"Ceil", function<of<std::ceil>, Rounding::correct>, reals},
      {"Clip", lower_clamp, numbers},
      {"Cos", function<of<std::cos>>, reals},
      {"Cosh", function<of<std::cosh>>, reals},
      {"Elu", function<formula::elu>, reals},
      {"Erf", function<of<std::erf>>, reals},
      {"Exp", gate<of<std::exp>, Function::precise_exp>, reals},
      {"Expm1", function<of<std::expm1>>, reals},
      {"Floor", function<of<std::floor>, Rounding::correct>, reals},
      {"Gelu", function<formula::gelu>, reals},
      {"HardSigmoid", function<formula::hard_sigmoid>, reals},
      {"HardSwish", function<of<formula::hard_swish>>, reals},
      {"LeakyRelu", function<formula::leaky_relu, Rounding::correct>, reals},
      {"Log", function<of<std::log>>, reals},
      {"Log1p", function<of<std::log1p>>, reals},
      {"Mish", function<of<formula::mish>>, reals},
      {"Neg", lower_neg, numbers},
      {"Reciprocal", function<of<formula::reciprocal>, Rounding::correct>, reals},
      {"Relu", lower_clamp, numbers},
      {"Round", function<of<std::nearbyint>, Rounding::correct>, reals},
      {"Selu", function<formula::selu>, reals},
      {"Sigmoid", gate<of<formula::sigmoid>, Function::precise_sigmoid>, reals},
      {"Sign", lower_sign, numbers},
      {"Sin", function<of<std::sin>>, reals},
      {"Sinh", function<of<std::sinh>>, reals},
      {"Softplus", function<of<formula::softplus>>, reals},
      {"Sqrt", function<of<std::sqrt>, Rounding::correct>, reals},
      {"Swish", function<of<formula::swish>>, reals, swish_unsupported_reason},
      {"Tan", function<of<std::tan>>, reals},
      {"Tanh", gate<of<std::tanh>, Function::precise_tanh>, reals},
  };
}

}  // namespace

Span<const ElementwiseOperator> maths_operators() {
  return kept_entries<maths_table, has_kept_operator>;
}

}  // namespace tenon::cpu
