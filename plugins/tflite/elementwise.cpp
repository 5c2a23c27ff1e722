// Arithmetic, comparisons, activations and conversions.
#include <numbers>

#include "rules.hpp"

namespace tenon::tflite {
namespace {

bool is_real(tenon_element element) {
  return element == TENON_FLOAT32 || element == TENON_FLOAT16 || element == TENON_BFLOAT16 ||
         element == TENON_FLOAT64;
}

template <class Options>
Translation arithmetic(Operation& op, const char* name) {
  return op.activated({name, op.inputs()}, op.options<Options>().activation());
}

Translator composition(const char* outer, const char* inner) {
  return [=](Operation& op) { return NewNode{outer, {op.add({inner, op.inputs()})}}; };
}

Translator clip(float low, float high) {
  return [=](Operation& op) {
    return NewNode{"Clip", {op.input(0), op.scalar(low), op.scalar(high)}};
  };
}

Translation square(Operation& op) { return NewNode{"Mul", {op.input(0), op.input(0)}}; }

Translation squared_difference(Operation& op) {
  const ValueId difference = op.add({"Sub", op.inputs()});
  return NewNode{"Mul", {difference, difference}};
}

// ONNX's Sum takes no integers.
Translation add_n(Operation& op) {
  NewNode sum{"Identity", {op.input(0)}};
  for (size_t i = 1; i < op.inputs().size(); ++i)
    sum = {"Add", {i == 1 ? op.input(0) : op.add(sum), op.input(i)}};
  return sum;
}

Translation floor_div(Operation& op) {
  if (is_real(op.output_type().element)) return NewNode{"Floor", {op.add({"Div", op.inputs()})}};
  const ValueId multiple = op.add({"Sub", {op.input(0), op.add({"Mod", op.inputs()})}});
  return NewNode{"Div", {multiple, op.input(1)}};
}

// The remainder has the divisor's sign, which ONNX offers for integers only.
Translation floor_mod(Operation& op) {
  if (!is_real(op.output_type().element)) return NewNode{"Mod", op.inputs()};
  const ValueId divisor = op.input(1);
  const ValueId remainder = op.add({"Mod", op.inputs(), {{"fmod", int64_t{1}}}});
  const ValueId agreement = op.add({"Mul", {remainder, op.add({"Sign", {divisor}})}});
  return NewNode{"Where",
                 {op.add({"Less", {agreement, op.scalar(0)}}),
                  op.add({"Add", {remainder, divisor}}), remainder}};
}

// Also true of negative zero.
ValueId has_sign_bit(Operation& op, ValueId value) {
  const ValueId nonzero = op.add({"Add", {value, op.add({"Reciprocal", {value}})}});
  return op.add({"Less", {nonzero, op.scalar(0)}});
}

Translation arc_tangent_2(Operation& op) {
  const ValueId y = op.input(0);
  const ValueId x = op.input(1);
  const ValueId is_level = op.add({"Equal", {y, op.scalar(0)}});
  const ValueId angle =
      op.add({"Atan", {op.add({"Where", {is_level, y, op.add({"Div", {y, x}})}})}});
  constexpr float pi = std::numbers::pi_v<float>;
  const ValueId half_turn = op.add({"Where", {has_sign_bit(op, y), op.scalar(-pi), op.scalar(pi)}});
  return NewNode{"Where", {has_sign_bit(op, x), op.add({"Add", {angle, half_turn}}), angle}};
}

Translation leaky_relu(Operation& op) {
  return NewNode{"LeakyRelu", op.inputs(), {{"alpha", op.options<format::LeakyRelu>().alpha()}}};
}

Translation gelu(Operation& op) {
  const bool is_approximate = op.options<format::Gelu>().is_approximate();
  return NewNode{"Gelu", op.inputs(), {{"approximate", is_approximate ? "tanh" : "none"}}};
}

// A condition of rank 1 chooses among slices of the first axis.
Translation select(Operation& op) {
  TENON_TRY_ASSIGN(const int64_t condition_rank, op.rank(op.input(0)));
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(1)));
  if (condition_rank != 1 || rank <= 1) return NewNode{"Where", op.inputs()};
  const ValueId condition = op.add({"Unsqueeze", {op.input(0), op.list(axes_from(1, rank))}});
  return NewNode{"Where", {condition, op.input(1), op.input(2)}};
}

Translation convert(Operation& op) {
  if (op.is_quantized(op.input(0)) || op.output_type().quantization)
    return unsupported("casting the stored integers of a quantised tensor is not supported");
  return cast(op.input(0), op.output_type().element);
}

// The operands' types say how the real numbers are stored, so only a copy remains to be done.
Translation requantize(Operation& op) {
  const TensorType& output = op.output_type();
  if (!output.quantization && !is_real(output.element))
    return unsupported("its integer output has no scale");
  return cast(op.input(0), output.quantization ? TENON_FLOAT32 : output.element);
}

}  // namespace

Rules elementwise_rules() {
  return {
      {Builtin::ABS, same_as("Abs")},
      {Builtin::ADD, with(arithmetic<format::Add>, "Add")},
      {Builtin::ADD_N, add_n},
      {Builtin::ATAN2, arc_tangent_2},
      {Builtin::CAST, convert},
      {Builtin::CEIL, same_as("Ceil")},
      {Builtin::COS, same_as("Cos")},
      {Builtin::DEQUANTIZE, requantize},
      {Builtin::DIV, with(arithmetic<format::Div>, "Div")},
      {Builtin::ELU, same_as("Elu")},
      {Builtin::EQUAL, same_as("Equal")},
      {Builtin::EXP, same_as("Exp")},
      {Builtin::FLOOR, same_as("Floor")},
      {Builtin::FLOOR_DIV, floor_div},
      {Builtin::FLOOR_MOD, floor_mod},
      {Builtin::GELU, gelu},
      {Builtin::GREATER, same_as("Greater")},
      {Builtin::GREATER_EQUAL, same_as("GreaterOrEqual")},
      {Builtin::HARD_SWISH, same_as("HardSwish")},
      {Builtin::LEAKY_RELU, leaky_relu},
      {Builtin::LESS, same_as("Less")},
      {Builtin::LESS_EQUAL, same_as("LessOrEqual")},
      {Builtin::LOG, same_as("Log")},
      {Builtin::LOGICAL_AND, same_as("And")},
      {Builtin::LOGICAL_NOT, same_as("Not")},
      {Builtin::LOGICAL_OR, same_as("Or")},
      {Builtin::LOGISTIC, same_as("Sigmoid")},
      {Builtin::MAXIMUM, same_as("Max")},
      {Builtin::MINIMUM, same_as("Min")},
      {Builtin::MUL, with(arithmetic<format::Mul>, "Mul")},
      {Builtin::NEG, same_as("Neg")},
      {Builtin::NOT_EQUAL, composition("Not", "Equal")},
      {Builtin::POW, same_as("Pow")},
      {Builtin::PRELU, same_as("PRelu")},
      {Builtin::QUANTIZE, requantize},
      {Builtin::RELU, same_as("Relu")},
      {Builtin::RELU6, clip(0, 6)},
      {Builtin::RELU_0_TO_1, clip(0, 1)},
      {Builtin::RELU_N1_TO_1, clip(-1, 1)},
      {Builtin::ROUND, same_as("Round")},
      {Builtin::RSQRT, composition("Reciprocal", "Sqrt")},
      {Builtin::SELECT, select},
      {Builtin::SELECT_V2, same_as("Where")},
      {Builtin::SIGN, same_as("Sign")},
      {Builtin::SIN, same_as("Sin")},
      {Builtin::SQRT, same_as("Sqrt")},
      {Builtin::SQUARE, square},
      {Builtin::SQUARED_DIFFERENCE, squared_difference},
      {Builtin::SUB, with(arithmetic<format::Sub>, "Sub")},
      {Builtin::TANH, same_as("Tanh")},
  };
}

}  // namespace tenon::tflite
