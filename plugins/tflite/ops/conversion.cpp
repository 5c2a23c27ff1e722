#include <algorithm>
#include <cmath>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

Result<std::pair<ValueId, ValueId>> scale_and_zero(OpContext& op, const Quantization& parameters) {
  if (parameters.scales.size() != 1)
    return unsupported("casting integers that have several scales is not supported");
  const int32_t zero = parameters.zero_points.empty() ? 0 : parameters.zero_points[0];
  return std::pair{op.scalar(parameters.scales[0], TENON_FLOAT32),
                   op.scalar(static_cast<float>(zero), TENON_FLOAT32)};
}

// CAST converts the stored integers, and ignores their scale and zero point.
Translation cast_stored(OpContext& op) {
  ValueId value = op.input(0);
  if (const auto parameters = op.type(value).quantization) {
    TENON_TRY_ASSIGN(const auto from, scale_and_zero(op, *parameters));
    value =
        op.add({"Add", {op.add({"Round", {op.add({"Div", {value, from.first}})}}), from.second}});
    value = op.converted(value, op.type(op.input(0)).element);
  }
  const TensorType& output = op.output_type();
  if (!output.quantization) return cast(value, output.element);
  TENON_TRY_ASSIGN(const auto to, scale_and_zero(op, *output.quantization));
  const ValueId stored = op.converted(op.converted(value, output.element), TENON_FLOAT32);
  return NewNode{"Mul", {op.add({"Sub", {stored, to.second}}), to.first}};
}

// Quantisation is part of a tensor's type, so QUANTIZE and DEQUANTIZE are just a Cast.
Translation requantize(OpContext& op) {
  const TensorType& output = op.output_type();
  if (!output.quantization && !is_float(output.element))
    return unsupported("its integer output has no scale");
  return cast(op.input(0), output.quantization ? TENON_FLOAT32 : output.element);
}

// As in TensorFlow, the range is nudged so that zero is exactly representable. Ties round up.
Translation fake_quantize(OpContext& op) {
  const auto& options = op.options<format::FakeQuant>();
  if (options.bits() < 2 || options.bits() > 24 || !(options.min() < options.max()))
    return invalid("it cannot have ", options.bits(), " bits from ", options.min(), " to ",
                   options.max());
  const float first = options.is_narrow() ? 1 : 0;
  const float last = std::ldexp(1.0F, options.bits()) - 1;
  const float step = (options.max() - options.min()) / (last - first);
  const float zero = std::round(std::clamp(first - options.min() / step, first, last));
  const ValueId low = op.scalar((first - zero) * step);
  const ValueId inside = op.add({"Clip", {op.input(0), low, op.scalar((last - zero) * step)}});
  const ValueId steps = op.add({"Mul", {op.add({"Sub", {inside, low}}), op.scalar(1 / step)}});
  const ValueId whole = op.add({"Floor", {op.add({"Add", {steps, op.scalar(0.5F)}})}});
  return NewNode{"Add", {op.add({"Mul", {whole, op.scalar(step)}}), low}};
}

tenon_element unsigned_element(int64_t bits) {
  if (bits <= 16) return bits == 8 ? TENON_UINT8 : TENON_UINT16;
  return bits == 32 ? TENON_UINT32 : TENON_UINT64;
}

NewNode same_bits(ValueId value, tenon_element element) {
  return {"BitCast", {value}, {{"to", int64_t{element}}}};
}

// Between types of different widths, a last axis holds a wide element's parts, little-endian.
Translation bitcast(OpContext& op) {
  const tenon_element element = op.output_type().element;
  const int64_t from = tenon_element_bits(op.element(op.input(0)));
  const int64_t to = tenon_element_bits(element);
  if (op.is_quantized(op.input(0)) || op.output_type().quantization || std::min(from, to) < 8)
    return unsupported("the bits of quantised and 4-bit tensors cannot be cast");
  if (from == to) return same_bits(op.input(0), element);
  std::vector<uint64_t> shifts;
  for (int64_t shift = 0; shift < std::max(from, to); shift += std::min(from, to))
    shifts.push_back(shift);
  ValueId bits = op.converted(op.add(same_bits(op.input(0), unsigned_element(from))), TENON_UINT64);
  if (from > to) bits = op.add(op.unsqueeze(bits, {-1}));
  bits = op.add({"BitShift",
                 {bits, op.constant(shifts, {std::ssize(shifts)})},
                 {{"direction", from > to ? "RIGHT" : "LEFT"}}});
  if (from < to) bits = op.add(reduce("ReduceSum", bits, op.list({-1})));
  return same_bits(op.converted(bits, unsigned_element(to)), element);
}

}  // namespace

Translators conversion_translators() {
  return {
      {Builtin::BITCAST, bitcast},
      {Builtin::CAST, cast_stored},
      {Builtin::DENSIFY, same_as("Identity")},
      {Builtin::DEQUANTIZE, requantize},
      {Builtin::FAKE_QUANT, fake_quantize},
      {Builtin::QUANTIZE, requantize},
  };
}

}  // namespace tenon::tflite
