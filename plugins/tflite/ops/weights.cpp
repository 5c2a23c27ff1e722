#include "ops/weights.hpp"

#include <algorithm>

namespace tenon::tflite {
namespace {

ValueId retyped(Formula& formula, Value constant, const TensorType& type) {
  return formula.checked(
      formula.builder().add_constant(concat(constant.name()), type, constant.bytes()));
}

}  // namespace

ValueId with_scales(Formula& formula, ValueId constant, std::vector<float> scales) {
  const Value stored = formula.describe(constant);
  if (!stored || !stored.has_data() || is_real(stored.element()) || stored.rank() != 1)
    return constant;
  TensorType type = type_of(stored);
  type.quantization = Quantization{std::move(scales)};
  return retyped(formula, stored, type);
}

ValueId as_float_layer_weights(Formula& formula, ValueId weights) {
  const Value stored = formula.describe(weights);
  if (!stored || !stored.has_data() || stored.element() != TENON_UINT8) return weights;
  TensorType type = type_of(stored);
  if (!type.quantization ||
      std::ranges::any_of(type.quantization->zero_points, [](int32_t zero) { return zero != 0; }))
    return weights;
  type.element = TENON_INT8;
  return retyped(formula, stored, type);
}

Layer as_computed(Formula& formula, Layer layer) {
  if (!formula.is_quantized(layer.weights)) return layer;
  const std::optional<Quantization> data = formula.type(layer.data).quantization;
  if (!data) {
    layer.weights = as_float_layer_weights(formula, layer.weights);
    return layer;
  }
  // An integer bias is added to the sums as it is stored.
  std::optional<Quantization> weights = formula.type(layer.weights).quantization;
  if (!weights || weights->block_size != 0) return layer;
  for (float& scale : weights->scales) scale *= data->scales[0];
  layer.bias = with_scales(formula, layer.bias, std::move(weights->scales));
  return layer;
}

NewNode dense(Formula& formula, const Layer& layer) {
  const auto [data, weights, bias] = as_computed(formula, layer);
  return {"Gemm", {data, weights, bias}, {{"transB", int64_t{1}}}};
}

}  // namespace tenon::tflite
