#include "tensors/conversion.hpp"

#include <cmath>

namespace tenon::cli {

std::optional<size_t> convert_into(const TensorView& from, const ElementFormat& to, char* into) {
  const bool is_real = to.kind == Kind::real;
  const bool may_round = from.format->element == TENON_FLOAT64 && is_real;
  const bool is_narrowing = may_round && to.element == TENON_FLOAT32;
  for (size_t index = 0, count = from.count(); index < count; ++index) {
    if (is_narrowing) {  // A fast path for the most common case.
      double wide = 0;
      std::memcpy(&wide, &from.bytes[index * sizeof wide], sizeof wide);
      const auto narrow = static_cast<float>(wide);
      if (std::isinf(narrow) && !std::isinf(wide)) return index;
      std::memcpy(into + index * sizeof narrow, &narrow, sizeof narrow);
      continue;
    }
    const Number value = from.at(index);
    if (std::isnan(value) && !is_real) return index;
    to.store(into, index, value);
    const Number held = to.load(into, index);
    if (held != value && !std::isnan(value) && !(may_round && std::isfinite(held))) return index;
  }
  return std::nullopt;
}

Result<Tensor> convert(const TensorView& from, const ElementFormat& to) {
  const ElementFormat& source = *from.format;
  if (source.kind != to.kind && !(source.is_integer() && to.is_integer()))
    return invalid("it holds ", source.name(), " values, but the input takes ", to.name());

  TENON_TRY_ASSIGN(Tensor result, Tensor::zeros(to, from.dims.to_vector()));
  if (const std::optional<size_t> index = convert_into(from, to, result.bytes().data()))
    return invalid("it holds ", source.name(), " values, but the input takes ", to.name(),
                   ", which cannot hold ", number_text(from.at(*index), source), " (element ",
                   *index, ')');
  return result;
}

Result<Tensor> quantize(const TensorView& from, const ElementFormat& to,
                        const tenon_quantization& parameters) {
  if (parameters.count != 1)
    return unsupported("--quantize does not support a per-axis quantised input; pass integers");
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
