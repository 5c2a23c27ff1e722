// The gradients of Conv, the pools, Gather and Resize. docs/internals/gradients.md defines them.
#include <algorithm>
#include <cmath>

#include "ops/defs/families.hpp"
#include "ops/defs/resize.hpp"
#include "ops/shape_utils.hpp"
#include "ops/window.hpp"

namespace tenon::core::ops {
namespace {

constexpr Port float_port(Name name) { return {name, elements::floats}; }
constexpr Port dy_port{.name = "dY", .same_element_as_port = 0};

Result<TensorTypes> infer_conv_weight_gradient(InferenceContext& node) {
  TRY_ASSIGN(const Image x, Image::of(node.input(0).dims, Channels::last));
  TRY_ASSIGN(Image y, Image::of(node.input(1).dims, Channels::last));
  const auto& kernel = node.attribute<Dims>("kernel_shape");
  TRY_ASSIGN(const int64_t groups, read_positive(node, "group"));
  if (kernel.size() != x.spatial.size() || x.channels == open_dim || y.channels == open_dim ||
      x.channels % groups != 0 || y.channels % groups != 0)
    return invalid("{} and {} do not fit a kernel of {} in {} groups",
                   to_string(node.input(0).dims), to_string(node.input(1).dims), to_string(kernel),
                   groups);
  y.batch = x.batch;
  TRY_ASSIGN(y.spatial, conv_output_dims(node, x.spatial, kernel));
  TRY(check_shape(node, 1, "dY", y.dims(Channels::last)));
  const Dims filter = Image{y.channels, x.channels / groups, kernel}.dims(Channels::first);
  const auto& perm = node.attribute<Dims>("weight_perm");
  TRY_ASSIGN(Dims stored, permute(filter, perm, "weight_perm"));
  for (size_t axis = 0; axis < perm.size(); ++axis) stored[perm[axis]] = filter[axis];
  return TensorTypes{{node.input(0).element, stored}, {node.input(0).element, {y.channels}}};
}

Result<> check_pooled(InferenceContext& node, const Dims& input, size_t pooled) {
  TRY_ASSIGN(Image image, Image::of(input, Channels::last));
  TRY_ASSIGN(image.spatial, pool_output_dims(node, image.spatial));
  return check_shape(node, pooled, "dY", image.dims(Channels::last));
}

Result<TensorTypes> infer_max_pool_gradient(InferenceContext& node) {
  TRY(check_pooled(node, node.input(0).dims, 1));
  return infer_same(node);
}

Result<Dims> read_input_shape(const InferenceContext& node) {
  const auto& shape = node.attribute<Dims>("input_shape");
  TRY(check_not_negative(shape, "input_shape"));
  TRY(check_dims(shape));
  return shape;
}

Result<TensorTypes> infer_average_pool_gradient(InferenceContext& node) {
  TRY_ASSIGN(const Dims shape, read_input_shape(node));
  TRY(check_pooled(node, shape, 0));
  return one_output(node.input(0).element, shape);
}

Result<TensorTypes> infer_gather_gradient(InferenceContext& node) {
  TRY_ASSIGN(const Dims shape, read_input_shape(node));
  TRY_ASSIGN(const int64_t axis, canonicalize_axis(node, shape.size()));
  const Dims indices = node.input(0).dims;
  Dims gathered = shape;
  gathered.insert(gathered.erase(gathered.begin() + axis), indices.begin(), indices.end());
  TRY(check_shape(node, 1, "dY", gathered));
  return one_output(node.input(1).element, shape);
}

// Resize rounds each output dimension up or down, so a valid ratio is between 0.5 and 2.
bool is_scaled(int64_t input, float scale, int64_t output) {
  const double ratio = static_cast<double>(input) * scale / static_cast<double>(output);
  return output == 0 || output == open_dim || (ratio > 0.4 && ratio < 2.5);
}

Result<TensorTypes> infer_resize_gradient(InferenceContext& node) {
  TRY_ASSIGN(const Dims shape, read_input_shape(node));
  const Dims resized = node.input(0).dims;
  const auto& scales = node.attribute<std::vector<float>>("scales");
  const auto& roi = node.attribute<std::vector<float>>("roi");
  bool fits = resized.size() == shape.size() && scales.size() == shape.size();
  for (size_t axis = 0; fits && axis < shape.size(); ++axis)
    fits = is_scaled(shape[axis], scales[axis], resized[axis]);
  if (!fits)
    return invalid("scales [{}] do not resize {} to {}", joined(scales), to_string(shape),
                   to_string(resized));
  if (roi.size() != 2 * shape.size() ||
      !std::ranges::all_of(roi, [](float edge) { return std::isfinite(edge); }))
    return invalid("roi [{}] needs {} finite entries", joined(roi), 2 * shape.size());
  return one_output(node.input(0).element, shape);
}

constexpr OpSchemas gradients_table() {
  using attribute::required;
  using attribute::with_default;
  const AttributeSpec kernel = required("kernel_shape", TENON_ATTRIBUTE_INTS);
  const AttributeSpec input_shape = required("input_shape", TENON_ATTRIBUTE_INTS);
  const AttributeSpec forward = attribute::optional("forward", TENON_ATTRIBUTE_STRING);
  return {
      {.op = tenon_op("ConvWeightGradient"),
       .inputs = {float_port("X"), dy_port},
       .attributes = window_attributes(
           {kernel, with_default("group", 1), required("weight_perm", TENON_ATTRIBUTE_INTS)}),
       .infer = infer_conv_weight_gradient,
       .max_outputs = 2},
      {.op = tenon_op("MaxPoolGradient"),
       .inputs = {float_port("X"), dy_port},
       .attributes = window_attributes({kernel, with_default("ceil_mode", 0), forward}),
       .infer = infer_max_pool_gradient},
      {.op = tenon_op("AveragePoolGradient"),
       .inputs = {float_port("dY")},
       .attributes = window_attributes({kernel, with_default("ceil_mode", 0),
                                        with_default("count_include_pad", 0), input_shape}),
       .infer = infer_average_pool_gradient},
      {.op = tenon_op("GatherGradient"),
       .inputs = {{"indices", elements::indices}, float_port("dY")},
       .attributes = {with_default("axis", 0), input_shape},
       .infer = infer_gather_gradient},
      {.op = tenon_op("ResizeGradient"),
       .inputs = {float_port("dY")},
       .attributes = sampling_attributes({input_shape, required("scales", TENON_ATTRIBUTE_FLOATS),
                                          required("roi", TENON_ATTRIBUTE_FLOATS)}),
       .infer = infer_resize_gradient},
  };
}

}  // namespace

const Family gradients_family = kept_schemas<gradients_table>;

}  // namespace tenon::core::ops
