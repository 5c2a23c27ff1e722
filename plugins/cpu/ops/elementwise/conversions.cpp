// Cast, and the QuantizeLinear and DequantizeLinear nodes that did not become part of a type.
#include "ops/elementwise/lowering.hpp"

namespace tenon::cpu {
namespace {

Slot quantize_with(Lowering& to, Slot x, Slot scale, Slot zero) {
  const tenon_element element = to.node.output().element();
  return to.apply(to.simd().integers->quantize_each.of(plain_encoding_of(element)->storage),
                  element, std::array{to.cast(x, TENON_FLOAT32), scale, zero});
}

Slot dequantize_with(Lowering& to, Slot scale, Slot zero) {
  const Slot x = to.stored(0);
  return to.apply(to.simd().integers->dequantize_each.of(plain_encoding_of(x.element)->storage),
                  TENON_FLOAT32, std::array{x, scale, zero});
}

// The shape that broadcasts `count` parameters along an axis of the node's output.
Dims dims_along(Node node, int64_t axis, int64_t count) {
  if (count == 1) return {};
  Dims dims(node.output().rank() - axis, 1);
  dims[0] = count;
  return dims;
}

bool has_8_or_16_bits(Value value) {
  return element_size(value) <= 2 && plain_encoding_of(value.element());
}

bool is_quantized_per_axis(Value value) {
  const tenon_quantization* parameters = value.type().quantization();
  return parameters && parameters->count > 1 && parameters->block_size == 0 &&
         has_8_or_16_bits(value);
}

// The scales and the zero points.
std::pair<Slot, Slot> parameters_per_axis(Lowering& to, Value value) {
  const tenon_quantization& given = *value.type().quantization();
  const Dims dims = dims_along(to.node, given.axis, static_cast<int64_t>(given.count));
  std::vector<float> zeros(given.count);
  if (given.zero_points) std::copy_n(given.zero_points, given.count, zeros.begin());
  return {to.floats({given.scales, given.scales + given.count}, dims),
          to.floats(std::move(zeros), dims)};
}

// Undefined if the value is quantised in a way that no kernel takes.
tenon_element real_element_of(Value value) {
  if (!is_quantized(value)) return value.element();
  return integer_encoding_of(value) || is_quantized_per_axis(value) ? TENON_FLOAT32
                                                                    : TENON_UNDEFINED;
}

bool takes_cast(Node node) {
  return can_cast(real_element_of(node.input(0)), real_element_of(node.output()));
}

Slot real_input(Lowering& to) {
  if (!is_quantized_per_axis(to.node.input(0))) return to.number(0);
  const auto [scale, zero] = parameters_per_axis(to, to.node.input(0));
  return dequantize_with(to, scale, zero);
}

Slot lower_cast(Lowering& to) {
  const Slot x = real_input(to);
  if (!is_quantized_per_axis(to.node.output()))
    return to.cast(x, real_element_of(to.node.output()));
  const auto [scale, zero] = parameters_per_axis(to, to.node.output());
  return quantize_with(to, x, scale, zero);
}

bool are_linear_types(Node node, Value real, Value stored) {
  return !has_quantized_operand(node) && is_plain_float(real) && is_plain_float(node.input(1)) &&
         has_8_or_16_bits(stored);
}
bool takes_quantize(Node node) { return are_linear_types(node, node.input(0), node.output()); }
bool takes_dequantize(Node node) { return are_linear_types(node, node.output(), node.input(0)); }

const char* linear_unsupported_reason(Node node) {
  if (node.integer("block_size") != 0) return "its kernel does not take blocks";
  const int64_t precision = node.integer("precision");
  return precision == 0 || precision == TENON_FLOAT32 ? nullptr : "its kernel divides in float32";
}

// The scale or the zero point, as floats along the node's axis.
Slot linear_parameter(Lowering& to, size_t input) {
  const Value parameter = to.node.input(input);
  if (!parameter) return to.constant(TENON_FLOAT32, 0);
  const Dims dims = dims_along(to.node, to.node.integer("axis"), parameter.type().count());
  return to.cast(to.stored(input, dims), TENON_FLOAT32);
}

Slot lower_quantize(Lowering& to) {
  return quantize_with(to, to.stored(0), linear_parameter(to, 1), linear_parameter(to, 2));
}

Slot lower_dequantize(Lowering& to) {
  return dequantize_with(to, linear_parameter(to, 1), linear_parameter(to, 2));
}

constexpr ElementwiseOperators conversion_table() {
  return {
      {"Cast", lower_cast, {types::any, takes_cast}},
      {"DequantizeLinear",
       lower_dequantize,
       {types::conversions, takes_dequantize},
       linear_unsupported_reason},
      {"QuantizeLinear",
       lower_quantize,
       {types::conversions, takes_quantize},
       linear_unsupported_reason},
  };
}

}  // namespace

Span<const ElementwiseOperator> conversion_operators() {
  return kept_entries<conversion_table, has_kept_operator>;
}

}  // namespace tenon::cpu
