#include "tensors/conversion.hpp"

#include <cmath>

namespace tenon::cli {

Result<Tensor> convert(const TensorView& from, const ElementFormat& to) {
  const ElementFormat& source = *from.format;
  if (source.kind != to.kind && !(source.is_integer() && to.is_integer()))
    return invalid("it holds ", source.name(), " values, but the input takes ", to.name());

  TENON_TRY_ASSIGN(Tensor result, Tensor::zeros(to, from.dims.to_vector()));
  const TensorView stored = result.view();
  const bool may_round = source.element == TENON_FLOAT64;
  for (size_t index = 0, count = from.count(); index < count; ++index) {
    const Number value = from.at(index);
    result.set(index, value);
    const Number held = stored.at(index);
    if (held != value && !std::isnan(value) && !(may_round && std::isfinite(held)))
      return invalid("it holds ", source.name(), " values, but the input takes ", to.name(),
                     ", which cannot hold ", number_text(value, source), " (element ", index, ')');
  }
  return result;
}

Result<Tensor> quantize(const TensorView& from, const ElementFormat& to,
                        const tenon_quantization& parameters) {
  if (parameters.count != 1)
    return unsupported("an input with several scales cannot be quantised here");
  const auto zero = static_cast<Number>(parameters.zero_points ? parameters.zero_points[0] : 0);
  TENON_TRY_ASSIGN(Tensor result, Tensor::zeros(to, from.dims.to_vector()));
  for (size_t index = 0, count = from.count(); index < count; ++index) {
    const float steps = static_cast<float>(from.at(index)) / parameters.scales[0];
    if (std::isnan(steps)) return invalid("element ", index, " is NaN, which cannot be quantised");
    result.set(index, std::nearbyint(steps) + zero);
  }
  return result;
}

}  // namespace tenon::cli
