// Operators that make a tensor from a few numbers.
#include <cmath>
#include <cstring>

#include "ir/verifier.hpp"
#include "ops/families.hpp"
#include "ops/rules.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_constant_of_shape(Inference& node) {
  const auto& value = node.attribute<TensorAttribute>("value");
  TRY(check_contents(value.type, value.data));
  if (element_count(value.type.dims) != 1)
    return invalid("'value' is {}, but must be a single element", to_string(value.type));
  TRY_ASSIGN(const int64_t rank, list_length(node, 0, "input"));
  const auto shape = node.integers(0);
  if (!shape) return open_output(value.type.element, rank);
  TRY(check_not_negative(*shape, "the shape"));
  return one_output(value.type.element, *shape);
}

template <class T>
Result<int64_t> range_length(const Inference& node) {
  T operands[3];
  for (size_t i = 0; i < std::size(operands); ++i) {
    const std::optional<Bytes> contents = node.contents(i);
    if (!contents || contents->size() != sizeof(T)) return open_dim;
    std::memcpy(&operands[i], contents->data(), sizeof(T));
  }
  const auto [start, limit, delta] = operands;
  if (delta == 0) return invalid("'delta' is zero");
  // A long double holds any int64 exactly. Floats are divided as doubles, as other runtimes do.
  using Wide = std::conditional_t<std::is_integral_v<T>, long double, double>;
  const Wide length = std::ceil((Wide(limit) - Wide(start)) / Wide(delta));
  if (std::isnan(length) || length > 0x1p62)
    return invalid("the range from {} to {} in steps of {} is too long", start, limit, delta);
  return length > 0 ? static_cast<int64_t>(length) : 0;
}

Result<int64_t> range_length(const Inference& node, tenon_element element) {
  if (element == TENON_FLOAT32) return range_length<float>(node);
  if (element == TENON_FLOAT64) return range_length<double>(node);
  if (element == TENON_INT16) return range_length<int16_t>(node);
  return element == TENON_INT32 ? range_length<int32_t>(node) : range_length<int64_t>(node);
}

Result<TensorTypes> infer_range(Inference& node) {
  TRY(check_scalar(node, 0, "start"));
  TRY(check_scalar(node, 1, "limit"));
  TRY(check_scalar(node, 2, "delta"));
  const tenon_element element = node.input(0).element;
  TRY_ASSIGN(const int64_t length, range_length(node, element));
  return one_output(element, {length});
}

}  // namespace

OpSchemas generators() {
  constexpr ElementSet countable =
      elements::indices | ElementSet{TENON_INT16, TENON_FLOAT32, TENON_FLOAT64};
  const TensorAttribute zero{{TENON_FLOAT32, {1}}, Constant::of(std::vector{0.0F})};
  return {
      {.op = Operator::onnx("ConstantOfShape"),
       .inputs = {Port{"input", elements::indices}.shaping()},
       .attributes = {attribute::with_default("value", zero)},
       .infer = infer_constant_of_shape},
      {.op = Operator::onnx("Range"),
       .inputs = {Port{"start", countable}.shaping(), Port{"limit"}.like(0).shaping(),
                  Port{"delta"}.like(0).shaping()},
       .infer = infer_range},
  };
}

}  // namespace tenon::core::ops
