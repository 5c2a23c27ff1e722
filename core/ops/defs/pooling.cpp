// Pooling operators and their channels-last forms, MaxUnpool and Col2Im.
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"
#include "ops/window.hpp"

namespace tenon::core::ops {
namespace {

template <Channels Order>
Result<TensorTypes> infer_pool(InferenceContext& node) {
  const TensorType input = node.input(0);
  TRY_ASSIGN(Image image, Image::of(input.dims, Order));
  TRY_ASSIGN(image.spatial, pool_output_dims(node, image.spatial));
  const Dims dims = image.dims(Order);
  return TensorTypes{{input.element, dims}, {TENON_INT64, dims}};
}

Result<TensorTypes> infer_global_pool(InferenceContext& node) {
  TensorType output = node.input(0);
  TRY(check_min_rank(output.dims, 3));
  std::fill(output.dims.begin() + 2, output.dims.end(), 1);
  return TensorTypes{output};
}

Decomposed reduce_space(DecompositionBuilder& node, std::string_view reduction) {
  const ValueId axes = node.list(axis_range(2, node.input(0).rank()));
  return node.finish({node.apply(reduction, {node.value(0), axes}, {{"keepdims", 1}})});
}

Result<TensorTypes> infer_lp_pool(InferenceContext& node) {
  TRY(read_positive(node, "p"));
  return infer_pool<Channels::first>(node);
}

Result<TensorTypes> infer_global_lp_pool(InferenceContext& node) {
  TRY(read_positive(node, "p"));
  return infer_global_pool(node);
}

Decomposed decompose_global_lp_pool(DecompositionBuilder& node) {
  const auto p = static_cast<float>(node.attribute<int64_t>("p"));
  if (p <= 2) return reduce_space(node, p == 1 ? "ReduceL1" : "ReduceL2");
  // Compute in float64, because high powers overflow float32.
  const tenon_element given = node.input(0).element;
  const ValueId x = cast(node, node.value(0), given, TENON_FLOAT64);
  const ValueId exponent = node.number(p, TENON_FLOAT64);
  const ValueId powers = node.apply("Pow", {node.apply("Abs", {x}), exponent});
  const ValueId sum =
      node.apply("ReduceSum", {powers, node.list(axis_range(2, node.input(0).rank()))});
  const ValueId root = node.apply("Pow", {sum, node.apply("Reciprocal", {exponent})});
  return node.finish({cast(node, root, TENON_FLOAT64, given)});
}

Result<TensorTypes> infer_max_unpool(InferenceContext& node) {
  const TensorType input = node.input(0);
  TRY_ASSIGN(Image image, Image::of(input.dims, Channels::first));
  TRY(check_shape(node, 1, "I", input.dims));
  TRY(check_list(node, 2, "output_shape", std::ssize(input.dims)));
  const Dims any_space(image.spatial.size(), open_dim);
  TRY_ASSIGN(image.spatial, conv_transpose_output_dims(node, image.spatial, any_space));
  if (!node.has_input(2)) return one_output(input.element, image.dims(Channels::first));
  const auto shape = node.integers(2);
  if (!shape)
    return one_output(input.element,
                      Image{image.batch, image.channels, any_space}.dims(Channels::first));
  TRY(check_not_negative(*shape, "output_shape"));
  if (!may_equal((*shape)[0], image.batch) || !may_equal((*shape)[1], image.channels))
    return invalid("output_shape {} and the input {} differ in batch or channels",
                   to_string(*shape), to_string(input.dims));
  return one_output(input.element, *shape);
}

// The input is [batch, channels * elements per block, blocks].
Result<TensorTypes> infer_col2im(InferenceContext& node) {
  const TensorType input = node.input(0);
  if (input.rank() != 3)
    return invalid("the input has shape {}, but needs 3 axes", to_string(input.dims));
  TRY_ASSIGN(const int64_t rank, list_length(node, 1, "image_shape"));
  if (rank == 0) return invalid("'image_shape' is empty");
  TRY(check_list(node, 2, "block_shape", rank));
  const auto spatial = node.integers(1);
  const auto block = node.integers(2);
  if (!spatial || !block)
    return dynamic_output(input.element, rank == open_dim ? open_dim : rank + 2);
  TRY(check_not_negative(*spatial, "image_shape"));
  TRY(check_dims(*spatial));
  TRY(check_not_negative(*block, "block_shape"));
  TRY_ASSIGN(const Dims counts, conv_output_dims(node, *spatial, *block));
  TRY_ASSIGN(const int64_t blocks, element_count(counts));
  TRY_ASSIGN(const int64_t taps, element_count(*block));
  const int64_t rows = input.dims[1];
  if (!may_equal(input.dims[2], blocks) || (rows != open_dim && rows % taps != 0))
    return invalid(
        "input shape {} does not match image_shape {} and block_shape {}: expected [N, C x {}, {}]",
        to_string(input.dims), to_string(*spatial), to_string(*block), taps, blocks);
  node.canonicalize("block_counts", counts);
  const Image image{input.dims[0], rows == open_dim ? open_dim : rows / taps, *spatial};
  return one_output(input.element, image.dims(Channels::first));
}

constexpr OpSchemas pooling_table() {
  constexpr Port real{"X", elements::floats};
  constexpr Port ordered{"X", elements::floats | ElementSet{TENON_INT8, TENON_UINT8}};
  const AttributeSpec kernel = attribute::required("kernel_shape", TENON_ATTRIBUTE_INTS);
  const AttributeSpec ceil_mode = attribute::with_default("ceil_mode", 0);
  const auto averaging =
      window_attributes({kernel, ceil_mode, attribute::with_default("count_include_pad", 0)});
  return {
      {.op = onnx_op("MaxPool"),
       .inputs = {ordered},
       .attributes =
           window_attributes({kernel, ceil_mode, attribute::with_default("storage_order", 0)}),
       .infer = infer_pool<Channels::first>,
       .max_outputs = 2},
      {.op = tenon_op("MaxPoolChannelsLast"),
       .inputs = {ordered},
       .attributes = window_attributes({kernel, ceil_mode}),
       .infer = infer_pool<Channels::last>},
      {.op = onnx_op("AveragePool"),
       .inputs = {real},
       .attributes = averaging,
       .infer = infer_pool<Channels::first>},
      {.op = tenon_op("AveragePoolChannelsLast"),
       .inputs = {real},
       .attributes = averaging,
       .infer = infer_pool<Channels::last>},
      {.op = onnx_op("GlobalAveragePool"),
       .inputs = {real},
       .infer = infer_global_pool,
       .decompose = [](DecompositionBuilder& node) { return reduce_space(node, "ReduceMean"); }},
      {.op = onnx_op("GlobalMaxPool"),
       .inputs = {real},
       .infer = infer_global_pool,
       .decompose = [](DecompositionBuilder& node) { return reduce_space(node, "ReduceMax"); }},
      {.op = onnx_op("LpPool"),
       .inputs = {real},
       .attributes = window_attributes({kernel, ceil_mode, attribute::with_default("p", 2)}),
       .infer = infer_lp_pool},
      {.op = onnx_op("GlobalLpPool"),
       .inputs = {real},
       .attributes = {attribute::with_default("p", 2)},
       .infer = infer_global_lp_pool,
       .decompose = decompose_global_lp_pool},
      {.op = onnx_op("MaxUnpool"),
       .inputs = {real, {"I", elements::indices}, shape_input("output_shape").optional()},
       .attributes = window_attributes({kernel}),
       .infer = infer_max_unpool},
      {.op = onnx_op("Col2Im"),
       .inputs = {{"input"}, shape_input("image_shape"), shape_input("block_shape")},
       .attributes = window_attributes({}),
       .infer = infer_col2im},
  };
}

}  // namespace

const Family pooling_family = kept_schemas<pooling_table>;

}  // namespace tenon::core::ops
