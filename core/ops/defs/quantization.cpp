// QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear, and tenon's Reinterpret: a view that
// adds quantisation parameters to a tensor's type, or removes them, without changing its bytes.
#include <algorithm>

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

constexpr ElementSet stored_integers{TENON_INT4,  TENON_UINT4,  TENON_INT8, TENON_UINT8,
                                     TENON_INT16, TENON_UINT16, TENON_INT32};

bool may_be_single(DimsView dims) {
  return std::ranges::all_of(dims, [](int64_t dim) { return may_equal(dim, 1); });
}

// The shape that per-axis or blockwise scales must have.
Result<Dims> varying_shape(InferenceContext& node) {
  Dims dims = node.input(0).dims;
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, dims.size()));
  const int64_t block_size = node.attribute<int64_t>("block_size");
  if (block_size == 0) return Dims{dims[axis]};
  if (dims[axis] > 0) dims[axis] = (dims[axis] - 1) / block_size + 1;
  return dims;
}

Result<> check_parameters(InferenceContext& node) {
  if (const int64_t block_size = node.attribute<int64_t>("block_size"); block_size < 0)
    return invalid("block_size {} is negative", block_size);
  const Dims scales = node.input(1).dims;
  const Dims zero_points = node.has_input(2) ? node.input(2).dims : scales;
  if (may_be_single(scales) && may_be_single(zero_points)) return {};
  if (!std::ranges::equal(scales, zero_points, may_equal))
    return invalid("the scale has shape {}, but the zero point {}", to_string(scales),
                   to_string(zero_points));
  TRY_ASSIGN(const Dims wanted, varying_shape(node));
  if (std::ranges::equal(scales, wanted, may_equal)) return {};
  return invalid("the scale has shape {}, but must be a scalar or {} for an input of shape {}",
                 to_string(scales), to_string(wanted), to_string(node.input(0).dims));
}

// The element type that an attribute names, or `fallback` if it is zero.
Result<tenon_element> named_element(const NodeReader& node, Name name, ElementSet allowed,
                                    tenon_element fallback) {
  const int64_t number = node.attribute<int64_t>(name);
  if (number == 0) return fallback;
  if (!std::in_range<tenon_element>(number)) return invalid("{} is not an element type", number);
  const auto element = static_cast<tenon_element>(number);
  if (allowed.contains(element)) return element;
  return fail(TENON_UNSUPPORTED, "its {} {} is not supported", name, tenon_element_name(element));
}

Result<TensorTypes> infer_quantize(InferenceContext& node) {
  TRY(check_parameters(node));
  TRY(named_element(node, "precision", elements::floats, TENON_FLOAT32));
  const tenon_element implied = node.has_input(2) ? node.input(2).element : TENON_UINT8;
  TRY_ASSIGN(const auto element, named_element(node, "output_dtype", stored_integers, implied));
  if (node.has_input(2) && element != implied)
    return invalid("output_dtype is {}, but the zero point is {}", tenon_element_name(element),
                   tenon_element_name(implied));
  return one_output(element, node.input(0).dims);
}

Result<TensorTypes> infer_dequantize(InferenceContext& node) {
  TRY(check_parameters(node));
  TRY_ASSIGN(const auto element,
             named_element(node, "output_dtype", elements::floats, node.input(1).element));
  return one_output(element, node.input(0).dims);
}

Result<TensorTypes> infer_dynamic_quantize(InferenceContext& node) {
  return TensorTypes{{TENON_UINT8, node.input(0).dims}, {TENON_FLOAT32}, {TENON_UINT8}};
}

// The output is a plain integer tensor unless it was declared with a quantised type.
Result<TensorTypes> infer_reinterpret(InferenceContext& node) {
  return one_output(node.stored(0).type.element, node.input(0).dims);
}

constexpr OpSchemas quantization_table() {
  using attribute::with_default;
  constexpr ElementSet reals = elements::floats | ElementSet{TENON_INT32};
  return {
      {.op = onnx_op("QuantizeLinear"),
       .inputs = {{"x", reals},
                  {"y_scale", reals},
                  Port{"y_zero_point", stored_integers}.optional()},
       .attributes = {with_default("axis", 1), with_default("block_size", 0),
                      with_default("output_dtype", 0), with_default("precision", 0),
                      with_default("saturate", 1)},
       .infer = infer_quantize},
      {.op = onnx_op("DequantizeLinear"),
       .inputs = {{"x", stored_integers},
                  {"x_scale", elements::floats},
                  Port{"x_zero_point"}.like(0).optional()},
       .attributes = {with_default("axis", 1), with_default("block_size", 0),
                      with_default("output_dtype", 0)},
       .infer = infer_dequantize},
      {.op = onnx_op("DynamicQuantizeLinear"),
       .inputs = {{"x", {TENON_FLOAT32}}},
       .infer = infer_dynamic_quantize,
       .max_outputs = 3},
      {.op = tenon_op("Reinterpret"),
       .inputs = {{"input"}},
       .infer = infer_reinterpret,
       .kind = OpKind::view},
  };
}

}  // namespace

const Family quantization_family = kept_schemas<quantization_table>;

}  // namespace tenon::core::ops
