#include "tensors/difference.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace tenon::cli {
namespace {

Dims position_of(size_t index, DimsView dims) {
  Dims position(dims.size());
  for (size_t axis = dims.size(); axis-- > 0; index /= dims[axis])
    position[axis] = static_cast<int64_t>(index % dims[axis]);
  return position;
}

Number mean_magnitude(const TensorView& tensor) {
  Number sum = 0;
  for (size_t i = 0; i < tensor.count(); ++i)
    if (const Number item = tensor.at(i); std::isfinite(item)) sum += std::abs(item);
  return sum / static_cast<Number>(tensor.count());
}

double real_error(Number found, Number expected, Number base) {
  if (found == expected || (std::isnan(found) && std::isnan(expected))) return 0;
  if (!std::isfinite(found) || !std::isfinite(expected)) return HUGE_VAL;
  return static_cast<double>(std::abs(found - expected) / (std::abs(expected) + base));
}

}  // namespace

double tolerance_factor(tenon_element element) {
  return element == TENON_FLOAT16 ? 100 : element == TENON_BFLOAT16 ? 500 : 1;
}

Difference difference(const TensorView& found, const TensorView& expected, bool is_quantized,
                      const Tolerance& tolerance) {
  if (found.format != expected.format || !std::ranges::equal(found.dims, expected.dims))
    return {.error = HUGE_VAL,
            .text = concat("it is ", found.type_text(), ", not ", expected.type_text())};
  const ElementFormat& format = *expected.format;
  const bool is_real = format.kind == Kind::real;
  Difference result{.is_in_steps = is_quantized};
  if (is_quantized) result.allowed = tolerance.steps;
  if (is_real) result.allowed = tolerance.relative * tolerance_factor(format.element);
  if (found.bytes == expected.bytes) return result;

  const Number base = is_real ? mean_magnitude(expected) + tolerance.min_magnitude : 0;
  size_t worst = 0;
  for (size_t i = 0, count = expected.count(); i < count; ++i) {
    const double error = is_real ? real_error(found.at(i), expected.at(i), base)
                                 : static_cast<double>(std::abs(found.at(i) - expected.at(i)));
    if (error > result.error) result.error = error, worst = i;
  }
  if (result.error == 0) return result;
  result.text = concat("element ", position_of(worst, expected.dims), " is ",
                       number_text(found.at(worst), format), ", not ",
                       number_text(expected.at(worst), format));
  if (is_quantized)
    result.text += concat(" (", counted(static_cast<size_t>(result.error), "step"), ')');
  if (is_real && std::isfinite(result.error))
    result.text += concat(" (relative error ", with_digits(result.error, 2), ')');
  return result;
}

}  // namespace tenon::cli
