// Arithmetic, comparisons, logic and Where. Quantised operands are dequantised first.
#include <cmath>

#include "ops/elementwise/lowering.hpp"

namespace tenon::cpu {
namespace {

bool stores_alike(Node node, size_t first_input) {
  for (size_t i = first_input; i < node.inputs().size(); ++i)
    if (!same_representation(node.input(i), node.output())) return false;
  return true;
}

Slot apply_to_both(Lowering& to, Function function) {
  return to.apply(function, {to.number(0), to.number(1)});
}

template <Function Apply>
Slot of_both(Lowering& to) {
  return apply_to_both(to, Apply);
}

template <Function Apply>
Slot of_both_swapped(Lowering& to) {
  return to.apply(Apply, {to.number(1), to.number(0)});
}

// Null unless the node's three types suit the one-pass kernels.
std::optional<BinaryEncodings> byte_encodings(Node node) {
  const std::array all{integer_encoding_of(node.input(0)), integer_encoding_of(node.input(1)),
                       integer_encoding_of(node.output())};
  for (const auto& encoding : all)
    if (!encoding || encoding->storage != all[0]->storage || size_of(encoding->storage) != 1 ||
        !is_moderate(encoding->scale))
      return std::nullopt;
  return BinaryEncodings{*all[0], *all[1], *all[2]};
}

template <Function Apply>
Slot basic_arithmetic(Lowering& to) {
  auto encodings = byte_encodings(to.node);
  if (!encodings || to.can_tabulate(to.stored(0), to.stored(1))) return apply_to_both(to, Apply);
  if (Apply == Function::subtract) encodings->b.scale *= -1;
  const IntegerKernels& kernels = *to.simd().integers;
  const QuantizedBinary kernel =
      (Apply == Function::multiply ? kernels.multiply : kernels.add).of(encodings->a.storage);
  return to.apply([kernel, encodings = *encodings](const Tile& tile) { kernel(tile, encodings); },
                  to.node.output().element(), std::array{to.stored(0), to.stored(1)});
}

// x * Sigmoid(x) is one step. The Sigmoid's own is dropped, unless something else reads it.
Slot lower_mul(Lowering& to) {
  for (const size_t side : {0, 1}) {
    const Value gate = to.node.input(1 - side);
    if (is_float32(to.node) && to.is_computed_here(gate) && gate.producer().is("Sigmoid") &&
        gate.producer().input(0) == to.node.input(side))
      return to.apply(Activation{Unary::silu}, to.stored(side));
  }
  return basic_arithmetic<Function::multiply>(to);
}

// Quantising keeps the order, so between equal types this can work on the stored integers.
template <Function Extreme>
Slot extreme(Lowering& to) {
  const auto operand = [&, is_stored = stores_alike(to.node, 0)](size_t i) {
    return is_stored ? to.stored(i) : to.number(i);
  };
  Slot result = operand(0);
  for (size_t i = 1; i < to.node.inputs().size(); ++i)
    result = to.apply(Extreme, {result, operand(i)});
  return result;
}

const char* variadic_unsupported_reason(Node node) {
  return node.inputs().size() <= TileProgram::max_inputs ? nullptr : "it has too many inputs";
}

Slot lower_mod(Lowering& to) {
  return apply_to_both(to, to.node.integer("fmod") != 0 ? Function::remainder : Function::modulo);
}

Slot lower_shift(Lowering& to) {
  return apply_to_both(
      to, to.node.text("direction") == "LEFT" ? Function::shift_left : Function::shift_right);
}

Slot lower_prelu(Lowering& to) {
  const Slot x = to.number(0);
  const Slot slope = to.number(1);
  if (x.element == TENON_FLOAT32) return to.apply(Function::prelu, {x, slope});
  return to.apply(Function::select, {to.apply(Function::less, {x, to.constant(x.element, 0)}),
                                     to.apply(Function::multiply, {x, slope}), x});
}

bool takes_power(Node node) {
  const auto is_number = [](Value value) { return can_cast(value.element(), TENON_FLOAT64); };
  const auto is_fraction = [](Value value) {
    return is_quantized(value) || is_floating(value.element());
  };
  return has_tile_types(node) && std::ranges::all_of(node.inputs(), is_number) &&
         std::ranges::any_of(node.inputs(), is_fraction);
}

std::optional<float> constant_exponent(Value exponent) {
  if (!exponent.is_constant() || exponent.type().count() != 1) return std::nullopt;
  if (is_real(exponent)) return StoredNumbers(exponent).real(0);
  if (exponent.element() == TENON_INT32) return static_cast<float>(exponent.at<int32_t>(0));
  if (exponent.element() == TENON_INT64) return static_cast<float>(exponent.at<int64_t>(0));
  return std::nullopt;
}

Slot lower_power(Lowering& to) {
  const Slot x = to.number(0);
  const auto times = [&](Slot a, Slot b) { return to.apply(Function::multiply, {a, b}); };
  const auto exponent = constant_exponent(to.node.input(1));
  if (exponent == 2 && is_floating(x.element)) return times(x, x);
  const Slot y = to.number(1);
  if (x.element == TENON_FLOAT32 && !has_quantized_operand(to.node)) {
    if (exponent == -1) return to.apply(Activation{Unary::reciprocal}, x);
    if (exponent == 3) return times(times(x, x), x);
    // A larger integer might not be exact as a float.
    if (y.element == TENON_FLOAT32 || (exponent && std::abs(*exponent) < 0x1p24F))
      return to.apply(Function::power, {x, to.cast(y, TENON_FLOAT32)});
  }
  return to.cast(to.apply(Function::power, {to.cast(x, TENON_FLOAT64), to.cast(y, TENON_FLOAT64)}),
                 x.element);
}

Slot is_false(Lowering& to, Slot x) {
  return to.apply(Function::equal, {x, to.constant(TENON_BOOL, 0)});
}

Slot lower_not(Lowering& to) { return is_false(to, to.stored(0)); }

Slot lower_bitwise_not(Lowering& to) {
  const Slot x = to.stored(0);
  return to.apply(Function::bit_xor, {x, to.constant(x.element, -1)});
}

// Two bytes that are both true need not be equal.
Slot lower_equal(Lowering& to) {
  return to.node.input(0).element() == TENON_BOOL
             ? is_false(to, apply_to_both(to, Function::bit_xor))
             : apply_to_both(to, Function::equal);
}

Slot lower_is_nan(Lowering& to) {
  const Slot x = to.number(0);
  return to.apply(Function::not_equal, {x, x});
}

Slot lower_is_inf(Lowering& to) {
  Slot x = to.number(0);
  const bool negative = to.node.integer("detect_negative") != 0;
  const bool positive = to.node.integer("detect_positive") != 0;
  if (!negative && !positive) return to.constant(TENON_BOOL, 0);
  if (negative) {
    const Slot opposite = to.apply(Function::subtract, {to.constant(x.element, 0), x});
    x = positive ? to.apply(Function::maximum, {x, opposite}) : opposite;
  }
  return to.apply(Function::equal, {x, to.constant(x.element, INFINITY)});
}

bool takes_where(Node node) { return stores_alike(node, 1) || has_tile_types(node); }

Slot lower_where(Lowering& to) {
  if (stores_alike(to.node, 1))
    return to.apply(Function::select, {to.stored(0), to.stored(1), to.stored(2)});
  return to.apply(Function::select, {to.stored(0), to.number(1), to.number(2)});
}

constexpr ElementwiseOperators arithmetic_table() {
  constexpr TypeConstraint reals{types::reals, has_tile_types};
  constexpr TypeConstraint numbers{types::numbers, has_tile_types};
  constexpr TypeConstraint all{types::as_in_onnx, has_tile_types};
  return {
      {"Add", basic_arithmetic<Function::add>, numbers},
      {"And", of_both<Function::bit_and>, all},
      {"BitShift", lower_shift, all},
      {"BitwiseAnd", of_both<Function::bit_and>, all},
      {"BitwiseNot", lower_bitwise_not, all},
      {"BitwiseOr", of_both<Function::bit_or>, all},
      {"BitwiseXor", of_both<Function::bit_xor>, all},
      {"Div", of_both<Function::divide>, numbers},
      {"Equal", lower_equal, numbers},
      {"Greater", of_both_swapped<Function::less>, numbers},
      {"GreaterOrEqual", of_both_swapped<Function::less_equal>, numbers},
      {"IsInf", lower_is_inf, reals},
      {"IsNaN", lower_is_nan, reals},
      {"Less", of_both<Function::less>, numbers},
      {"LessOrEqual", of_both<Function::less_equal>, numbers},
      {"Max", extreme<Function::maximum>, numbers, variadic_unsupported_reason},
      {"Min", extreme<Function::minimum>, numbers, variadic_unsupported_reason},
      {"Mod", lower_mod, numbers},
      {"Mul", lower_mul, numbers},
      {"Not", lower_not, all},
      {"Or", of_both<Function::bit_or>, all},
      {"Pow", lower_power, {types::reals, takes_power}},
      {"PRelu", lower_prelu, numbers},
      {"Sub", basic_arithmetic<Function::subtract>, numbers},
      {"Where", lower_where, {types::any, takes_where}},
      {"Xor", of_both<Function::bit_xor>, all},
  };
}

}  // namespace

Span<const ElementwiseOperator> arithmetic_operators() {
  return kept_entries<arithmetic_table, has_kept_operator>;
}

}  // namespace tenon::cpu
