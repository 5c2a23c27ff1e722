// Convolution and its transpose, with channels first and last.
#include "ops/families.hpp"
#include "ops/rules.hpp"
#include "ops/window.hpp"

namespace tenon::core::ops {
namespace {

// The weights' shape as ONNX has it.
Result<Dims> filter_dims(const Inference& node) {
  const Dims input = node.input(0).dims;
  Dims stored = node.input(1).dims;
  if (stored.size() != input.size())
    return invalid("the weights {} and the input {} differ in rank", to_string(stored),
                   to_string(input));
  if (!node.has_attribute("weight_perm")) return stored;
  return permute(stored, node.attribute<Dims>("weight_perm"), "weight_perm");
}

// The weights are [all channels of one side, one group's channels of the other, kernel...].
Result<int64_t> output_channels(const Inference& node, int64_t input_channels, const Dims& filter,
                                bool is_transposed) {
  const int64_t groups = node.attribute<int64_t>("group");
  if (groups < 1 || groups > INT32_MAX)
    return invalid("group {} is outside [1, {}]", groups, INT32_MAX);
  TRY_ASSIGN(const int64_t grouped, multiply_extents(filter[1], groups));
  const bool divides = filter[0] == open_dim || filter[0] % groups == 0;
  if (!divides || !may_equal(input_channels, is_transposed ? filter[0] : grouped))
    return invalid("the weights {} do not fit the input {} with group = {}",
                   to_string(node.input(1).dims), to_string(node.input(0).dims), groups);
  return is_transposed ? grouped : filter[0];
}

Result<TensorTypes> convolve(Inference& node, Channels order, bool is_transposed) {
  const TensorType input = node.input(0);
  TRY_ASSIGN(Image image, Image::of(input.dims, order));
  TRY_ASSIGN(const Dims filter, filter_dims(node));
  TRY_ASSIGN(image.channels, output_channels(node, image.channels, filter, is_transposed));
  if (node.has_input(2)) {
    const Dims bias = node.input(2).dims;
    if (bias.size() != 1 || !may_equal(bias[0], image.channels))
      return invalid("the bias {} does not fit the weights {}", to_string(bias),
                     to_string(node.input(1).dims));
  }
  const auto move_window = is_transposed ? spread_filter : slide_filter;
  TRY_ASSIGN(image.space, move_window(node, image.space, {filter.begin() + 2, filter.end()}));
  return one_output(input.element, image.dims(order));
}

template <Channels Order, bool IsTransposed>
OpSchema convolution_schema(const Operator& op) {
  OpSchema schema{
      .op = op,
      .inputs = {{"X", elements::floats}, Port{"W"}.like(0), Port{"B"}.like(0).optional()},
      .attributes = window_attributes({attribute::with_default("group", 1),
                                       attribute::optional("kernel_shape", TENON_ATTRIBUTE_INTS)}),
      .infer = [](Inference& node) { return convolve(node, Order, IsTransposed); }};
  if (Order == Channels::last)
    schema.attributes.push_back(attribute::required("weight_perm", TENON_ATTRIBUTE_INTS));
  if (IsTransposed)
    for (const char* name : {"output_padding", "output_shape"})
      schema.attributes.push_back(attribute::optional(name, TENON_ATTRIBUTE_INTS));
  return schema;
}

}  // namespace

OpSchemas convolution() {
  return {
      convolution_schema<Channels::first, false>(Operator::onnx("Conv")),
      convolution_schema<Channels::first, true>(Operator::onnx("ConvTranspose")),
      convolution_schema<Channels::last, false>(Operator::tenon("ConvChannelsLast")),
      convolution_schema<Channels::last, true>(Operator::tenon("ConvTransposeChannelsLast")),
  };
}

}  // namespace tenon::core::ops
