// Pools, with channels first and last.
#include "ops/families.hpp"
#include "ops/rules.hpp"
#include "ops/window.hpp"

namespace tenon::core::ops {
namespace {

template <Channels Order>
Result<TensorTypes> infer_pool(Inference& node) {
  const TensorType input = node.input(0);
  TRY_ASSIGN(Image image, Image::of(input.dims, Order));
  TRY_ASSIGN(image.space, slide_pool(node, image.space));
  const Dims dims = image.dims(Order);
  return TensorTypes{{input.element, dims}, {TENON_INT64, dims}};
}

Result<TensorTypes> infer_global_pool(Inference& node) {
  TensorType output = node.input(0);
  TRY(check_min_rank(output.dims, 3));
  std::fill(output.dims.begin() + 2, output.dims.end(), 1);
  return TensorTypes{output};
}

Expanded reduce_space(Expansion& node, std::string_view reduction) {
  const ValueId axes = node.list(axis_range(2, node.input(0).rank()));
  return node.finish({node.apply(reduction, {node.value(0), axes}, {{"keepdims", 1}})});
}

}  // namespace

OpSchemas pooling() {
  constexpr Port real{"X", elements::floats};
  constexpr Port ordered{"X", elements::floats | ElementSet{TENON_INT8, TENON_UINT8}};
  const AttributeSpec kernel = attribute::required("kernel_shape", TENON_ATTRIBUTE_INTS);
  const AttributeSpec ceil_mode = attribute::with_default("ceil_mode", 0);
  const auto averaging =
      window_attributes({kernel, ceil_mode, attribute::with_default("count_include_pad", 0)});
  return {
      {.op = Operator::onnx("MaxPool"),
       .inputs = {ordered},
       .attributes =
           window_attributes({kernel, ceil_mode, attribute::with_default("storage_order", 0)}),
       .infer = infer_pool<Channels::first>,
       .max_outputs = 2},
      {.op = Operator::tenon("MaxPoolChannelsLast"),
       .inputs = {ordered},
       .attributes = window_attributes({kernel, ceil_mode}),
       .infer = infer_pool<Channels::last>},
      {.op = Operator::onnx("AveragePool"),
       .inputs = {real},
       .attributes = averaging,
       .infer = infer_pool<Channels::first>},
      {.op = Operator::tenon("AveragePoolChannelsLast"),
       .inputs = {real},
       .attributes = averaging,
       .infer = infer_pool<Channels::last>},
      {.op = Operator::onnx("GlobalAveragePool"),
       .inputs = {real},
       .infer = infer_global_pool,
       .decompose = [](Expansion& node) { return reduce_space(node, "ReduceMean"); }},
      {.op = Operator::onnx("GlobalMaxPool"),
       .inputs = {real},
       .infer = infer_global_pool,
       .decompose = [](Expansion& node) { return reduce_space(node, "ReduceMax"); }},
  };
}

}  // namespace tenon::core::ops
