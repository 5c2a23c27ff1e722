// Gradients that other operators cannot give, or only slowly. docs/gradients.md has the formulas.
#include "ops/families.hpp"
#include "ops/rules.hpp"
#include "ops/window.hpp"

namespace tenon::core::ops {
namespace {

constexpr Port real(std::string_view name) { return {name, elements::floats}; }
constexpr Port gradient = Port{"dY"}.like(0);

Result<TensorTypes> infer_conv_weight_gradient(Inference& node) {
  TRY_ASSIGN(const Image x, Image::of(node.input(0).dims, Channels::last));
  TRY_ASSIGN(Image y, Image::of(node.input(1).dims, Channels::last));
  const auto& kernel = node.attribute<Dims>("kernel_shape");
  TRY_ASSIGN(const int64_t groups, read_positive(node, "group"));
  if (kernel.size() != x.space.size() || x.channels == open_dim || y.channels == open_dim ||
      x.channels % groups != 0 || y.channels % groups != 0)
    return invalid("{} and {} do not fit a kernel of {} in {} groups",
                   to_string(node.input(0).dims), to_string(node.input(1).dims), to_string(kernel),
                   groups);
  y.batch = x.batch;
  TRY_ASSIGN(y.space, slide_filter(node, x.space, kernel));
  TRY(check_shape(node, 1, "dY", y.dims(Channels::last)));
  const Dims filter = Image{y.channels, x.channels / groups, kernel}.dims(Channels::first);
  const auto& perm = node.attribute<Dims>("weight_perm");
  TRY_ASSIGN(Dims stored, permute(filter, perm, "weight_perm"));
  for (size_t axis = 0; axis < perm.size(); ++axis) stored[perm[axis]] = filter[axis];
  return TensorTypes{{node.input(0).element, stored}, {node.input(0).element, {y.channels}}};
}

Result<> check_pooled(Inference& node, const Dims& input, size_t pooled) {
  TRY_ASSIGN(Image image, Image::of(input, Channels::last));
  TRY_ASSIGN(image.space, slide_pool(node, image.space));
  return check_shape(node, pooled, "dY", image.dims(Channels::last));
}

Result<TensorTypes> infer_max_pool_gradient(Inference& node) {
  TRY(check_pooled(node, node.input(0).dims, 1));
  return infer_same(node);
}

Result<TensorTypes> infer_average_pool_gradient(Inference& node) {
  const auto& shape = node.attribute<Dims>("input_shape");
  TRY(check_not_negative(shape, "input_shape"));
  TRY(check_dims(shape));
  TRY(check_pooled(node, shape, 0));
  return one_output(node.input(0).element, shape);
}

}  // namespace

OpSchemas gradients() {
  using attribute::required;
  using attribute::with_default;
  const AttributeSpec kernel = required("kernel_shape", TENON_ATTRIBUTE_INTS);
  const AttributeSpec forward = attribute::optional("forward", TENON_ATTRIBUTE_STRING);
  return {
      {.op = Operator::tenon("ConvWeightGradient"),
       .inputs = {real("X"), gradient},
       .attributes = window_attributes(
           {kernel, with_default("group", 1), required("weight_perm", TENON_ATTRIBUTE_INTS)}),
       .infer = infer_conv_weight_gradient,
       .max_outputs = 2},
      {.op = Operator::tenon("MaxPoolGradient"),
       .inputs = {real("X"), gradient},
       .attributes = window_attributes({kernel, with_default("ceil_mode", 0), forward}),
       .infer = infer_max_pool_gradient},
      {.op = Operator::tenon("AveragePoolGradient"),
       .inputs = {real("dY")},
       .attributes = window_attributes({kernel, with_default("ceil_mode", 0),
                                        with_default("count_include_pad", 0),
                                        required("input_shape", TENON_ATTRIBUTE_INTS)}),
       .infer = infer_average_pool_gradient},
  };
}

}  // namespace tenon::core::ops
