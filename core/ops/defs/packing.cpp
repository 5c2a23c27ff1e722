// Operators on bit-packed numbers, and on weights that are quantised in blocks.
#include <bit>

#include "base/checked.hpp"
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

constexpr ElementSet storage_words{TENON_UINT8, TENON_UINT32};

// Each group of `size` codes is stored as one number in base `radix`, which takes `bits` bits.
struct CodeGroup {
  int64_t radix, size, bits;
};

Result<CodeGroup> read_code_group(const NodeReader& node) {
  const bool has_bits = node.has_attribute("bits");
  if (node.has_attribute("radix") == has_bits || node.has_attribute("group_size") == has_bits)
    return invalid("it needs either 'bits', or both 'radix' and 'group_size'");
  if (has_bits) {
    const int64_t bits = node.attribute<int64_t>("bits");
    if (bits < 1 || bits > 8) return invalid("bits {} is outside [1, 8]", bits);
    return CodeGroup{int64_t{1} << bits, 1, bits};
  }
  const int64_t radix = node.attribute<int64_t>("radix");
  if (radix < 2 || radix > 256) return invalid("radix {} is outside [2, 256]", radix);
  TRY_ASSIGN(const int64_t size, read_positive(node, "group_size"));
  int64_t numbers = 1;
  for (int64_t i = 0; i < size; ++i)
    if (__builtin_mul_overflow(numbers, radix, &numbers))
      return invalid("a group of {} codes in radix {} does not fit in 63 bits", size, radix);
  return CodeGroup{radix, size, 64 - std::countl_zero(static_cast<uint64_t>(numbers - 1))};
}

// The number of words that hold `codes` codes. Also records the group in canonical form.
Result<int64_t> packed_length(InferenceContext& node, int64_t codes, tenon_element word) {
  TRY_ASSIGN(const CodeGroup group, read_code_group(node));
  node.canonicalize("radix", group.radix);
  node.canonicalize("group_size", group.size);
  node.canonicalize("group_bits", group.bits);
  if (codes == open_dim) return open_dim;
  const auto whole = [](int64_t count, int64_t unit) {
    return count / unit + (count % unit != 0 ? 1 : 0);
  };
  TRY_ASSIGN(const int64_t bits, checked_multiply(whole(codes, group.size), group.bits));
  return whole(bits, tenon_element_bits(word));
}

Result<TensorTypes> infer_pack(InferenceContext& node) {
  Dims dims = node.input(0).dims;
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, dims.size()));
  TRY_ASSIGN(const tenon_element word, read_element(node, "output_type", storage_words));
  TRY_ASSIGN(dims[axis], packed_length(node, dims[axis], word));
  return one_output(word, std::move(dims));
}

Result<TensorTypes> infer_unpack(InferenceContext& node) {
  Dims dims = node.input(0).dims;
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, dims.size()));
  TRY_ASSIGN(const int64_t count, read_count(node, 1, "count"));
  TRY_ASSIGN(const int64_t words, packed_length(node, count, node.input(0).element));
  if (!may_equal(dims[axis], words))
    return invalid("{} codes take {} words, but axis {} of {} has {}", count, words, axis,
                   to_string(dims), dims[axis]);
  dims[axis] = count;
  return one_output(TENON_UINT8, std::move(dims));
}

// The formats are the kernel's to know, so it checks the input's length.
Result<TensorTypes> infer_dequantize_packed(InferenceContext& node) {
  TRY(check_shape(node, 0, "x", Dims{open_dim}));
  const auto& shape = node.attribute<Dims>("shape");
  TRY(check_min_rank(shape, 1));
  TRY(check_not_negative(shape, "the shape"));
  TRY_ASSIGN(const tenon_element element, read_element(node, "output_dtype", elements::floats));
  return one_output(element, shape);
}

Result<TensorTypes> infer_dequantize_rows(InferenceContext& node) {
  Dims dims = node.input(0).dims;
  TRY_ASSIGN(dims.back(), read_positive(node, "K"));
  return one_output(TENON_FLOAT32, std::move(dims));
}

// The weights are [N, K], or with a `format` [N, bytes of a row].
Result<TensorTypes> infer_matmul_n_bits(InferenceContext& node) {
  TRY(check_shape(node, 1, "B", Dims{open_dim, open_dim}));
  const TensorType weights = node.input(1);
  const bool is_packed = node.has_attribute("format");
  if (is_packed != (weights.element == TENON_UINT8))
    return invalid("'B' must be uint8 if there is a 'format', and otherwise quantised");
  int64_t depth = weights.dims[1];
  if (is_packed) {
    TRY_ASSIGN(depth, read_positive(node, "K"));
  }
  Dims dims = node.input(0).dims;
  if (!may_equal(dims.back(), depth))
    return invalid("'A' has shape {}, but the weights have {} columns", to_string(dims), depth);
  TRY(check_shape(node, 2, "bias", Dims{weights.dims[0]}));
  dims.back() = weights.dims[0];
  return one_output(TENON_FLOAT32, std::move(dims));
}

Decomposed decompose_matmul_n_bits(DecompositionBuilder& node) {
  ValueId weights = node.value(1);
  if (node.has_attribute("format")) {
    const Attributes attributes{{"format", node.attribute<std::string>("format")},
                                {"K", node.attribute<int64_t>("K")}};
    TRY_ASSIGN(weights,
               node.builder().apply({Operator::tenon("DequantizeRows"), {weights}, attributes}));
  }
  const ValueId rows = node.apply("Flatten", {node.value(0)}, {{"axis", -1}});
  const ValueId product = node.apply("Gemm", {rows, weights, node.value(2)}, {{"transB", 1}});
  const ValueId leading = node.apply("Shape", {node.value(0)}, {{"end", -1}});
  const ValueId shape =
      node.apply("Concat", {leading, dims_tensor(node, weights, {0})}, {{"axis", 0}});
  return node.finish({node.apply("Reshape", {product, shape}, {{"allowzero", 1}})});
}

constexpr OpSchemas packing_table() {
  using attribute::optional;
  using attribute::required;
  using attribute::with_default;
  const AttributeList layout{with_default("axis", -1), optional("bits", TENON_ATTRIBUTE_INT),
                             optional("radix", TENON_ATTRIBUTE_INT),
                             optional("group_size", TENON_ATTRIBUTE_INT)};
  AttributeList layout_and_word = layout;
  layout_and_word.push_back(with_default("output_type", int64_t{TENON_UINT8}));
  return {
      {.op = recent_onnx_op("Pack"),
       .inputs = {{"X", {TENON_UINT8}}},
       .attributes = layout_and_word,
       .infer = infer_pack},
      {.op = recent_onnx_op("Unpack"),
       .inputs = {{"X", storage_words}, shape_input("count")},
       .attributes = layout,
       .infer = infer_unpack},
      {.op = recent_onnx_op("DequantizePacked"),
       .inputs = {{"x", {TENON_UINT8}}},
       .attributes = {required("format", TENON_ATTRIBUTE_STRING),
                      required("shape", TENON_ATTRIBUTE_INTS),
                      with_default("output_dtype", int64_t{TENON_FLOAT32})},
       .infer = infer_dequantize_packed},
      {.op = tenon_op("DequantizeRows"),
       .inputs = {Port{"x", {TENON_UINT8}}.min_rank(1)},
       .attributes = {required("format", TENON_ATTRIBUTE_STRING),
                      required("K", TENON_ATTRIBUTE_INT)},
       .infer = infer_dequantize_rows},
      {.op = tenon_op("MatMulNBits"),
       .inputs = {Port{"A", {TENON_FLOAT32}}.min_rank(1),
                  {"B", {TENON_FLOAT32, TENON_UINT8}},
                  Port{"bias"}.like(0).optional()},
       .attributes = {optional("format", TENON_ATTRIBUTE_STRING),
                      optional("K", TENON_ATTRIBUTE_INT)},
       .infer = infer_matmul_n_bits,
       .decompose = decompose_matmul_n_bits,
       .decomposes_quantized = true},
  };
}

}  // namespace

const Family packing_family = kept_schemas<packing_table>;

}  // namespace tenon::core::ops
