// Operators that generate a tensor: ConstantOfShape, Range, OneHot and EyeLike.
#include <bit>
#include <cmath>
#include <cstring>

#include "ir/verifier.hpp"
#include "ops/data_propagation.hpp"
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_constant_of_shape(InferenceContext& node) {
  const auto& value = node.attribute<TensorAttribute>("value");
  TRY(check_contents(value.type, value.data));
  if (element_count(value.type.dims) != 1)
    return invalid("'value' is {}, but must be a single element", to_string(value.type));
  TRY_ASSIGN(const int64_t rank, list_length(node, 0, "input"));
  const auto shape = node.integers(0);
  if (!shape) return dynamic_output(value.type.element, rank);
  TRY(check_not_negative(*shape, "the shape"));
  if (const auto item =
          can_propagate(*shape) ? read_integers(value.data, value.type.element) : std::nullopt)
    node.propagate(Dims(*element_count(*shape), item->front()));
  return one_output(value.type.element, *shape);
}

template <class T>
Result<int64_t> range_length(const InferenceContext& node) {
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

Result<int64_t> range_length(const InferenceContext& node, tenon_element element) {
  if (element == TENON_FLOAT32) return range_length<float>(node);
  if (element == TENON_FLOAT64) return range_length<double>(node);
  if (element == TENON_INT16) return range_length<int16_t>(node);
  return element == TENON_INT32 ? range_length<int32_t>(node) : range_length<int64_t>(node);
}

void propagate_range(InferenceContext& node, int64_t length) {
  const auto start = propagated_contents(node, 0);
  const auto delta = propagated_contents(node, 2);
  if (!start || !delta || !can_propagate(Dims{length})) return;
  Dims contents(length, start->front());
  for (int64_t i = 1; i < length; ++i) contents[i] = contents[i - 1] + delta->front();
  node.propagate(std::move(contents));
}

Result<TensorTypes> infer_range(InferenceContext& node) {
  const tenon_element element = node.input(0).element;
  TRY_ASSIGN(const int64_t length, range_length(node, element));
  propagate_range(node, length);
  return one_output(element, {length});
}

// Reads OneHot's `depth`, which may have any numeric type. Returns -1 for any negative number.
double read_depth(Bytes bytes, tenon_element element) {
  constexpr ElementSet unsigned_integers{TENON_UINT8, TENON_UINT16, TENON_UINT32, TENON_UINT64};
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  if (!unsigned_integers.contains(element) && bits >> (8 * bytes.size() - 1) != 0) return -1;
  if (element == TENON_FLOAT64) return std::bit_cast<double>(bits);
  if (element == TENON_FLOAT32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (elements::floats.contains(element)) return from_half_bits(bits, element);
  return static_cast<double>(bits);
}

Result<int64_t> one_hot_depth(const InferenceContext& node) {
  const std::optional<Bytes> bytes = node.contents(1);
  if (!bytes) return open_dim;
  const double depth = read_depth(*bytes, node.input(1).element);
  if (depth >= 0 && depth < 0x1p53) return static_cast<int64_t>(depth);
  return invalid("'depth' is negative or too large");
}

Result<TensorTypes> infer_one_hot(InferenceContext& node) {
  Dims dims = node.input(0).dims;
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, dims.size() + 1));
  TRY_ASSIGN(const int64_t depth, one_hot_depth(node));
  TRY(check_list(node, 2, "values", 2));
  dims.insert(dims.begin() + axis, depth);
  return one_output(node.input(2).element, std::move(dims));
}

Result<TensorTypes> infer_eye_like(InferenceContext& node) {
  const Dims dims = node.input(0).dims;
  if (dims.size() != 2) return invalid("the input has shape {}, but needs 2 axes", to_string(dims));
  TRY_ASSIGN(const tenon_element element, read_element(node, "dtype", elements::any));
  return one_output(element, dims);
}

constexpr OpSchemas generators_table() {
  constexpr ElementSet countable =
      elements::indices | ElementSet{TENON_INT16, TENON_FLOAT32, TENON_FLOAT64};
  const auto zero = +[] {
    return AttributeValue(
        TensorAttribute{TensorType{TENON_FLOAT32, {1}}, Constant::of(std::vector{0.0F})});
  };
  return {
      {.op = onnx_op("ConstantOfShape"),
       .inputs = {Port{"input", elements::indices}.shaping()},
       .attributes = {attribute::with_default("value", TENON_ATTRIBUTE_TENSOR, zero)},
       .infer = infer_constant_of_shape},
      {.op = onnx_op("Range"),
       .inputs = {Port{"start", countable}.shaping().scalar(),
                  Port{"limit"}.like(0).shaping().scalar(),
                  Port{"delta"}.like(0).shaping().scalar()},
       .infer = infer_range},
      {.op = onnx_op("OneHot"),
       .inputs = {{"indices", elements::numbers},
                  Port{"depth", elements::numbers}.shaping().scalar(),
                  {"values"}},
       .attributes = {attribute::with_default("axis", -1)},
       .infer = infer_one_hot},
      {.op = onnx_op("EyeLike"),
       .inputs = {{"input"}},
       .attributes = {attribute::optional("dtype", TENON_ATTRIBUTE_INT),
                      attribute::with_default("k", 0)},
       .infer = infer_eye_like},
  };
}

}  // namespace

const Family generators_family = kept_schemas<generators_table>;

}  // namespace tenon::core::ops
