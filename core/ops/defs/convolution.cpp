// Conv and ConvTranspose, their channels-last forms, ConvInteger and QLinearConv.
#include "ops/defs/families.hpp"
#include "ops/integer_gemm.hpp"
#include "ops/shape_utils.hpp"
#include "ops/window.hpp"

namespace tenon::core::ops {
namespace {

struct ConvForm {
  Channels order = Channels::first;
  bool is_transposed = false;
  size_t weights = 1;  // The input indices of the weights and the bias.
  size_t bias = 2;
};

// The weights' shape in ONNX's axis order, after applying any weight_perm.
Result<Dims> filter_dims(const InferenceContext& node, const ConvForm& form) {
  const Dims input = node.input(0).dims;
  Dims stored = node.input(form.weights).dims;
  if (stored.size() != input.size())
    return invalid("the weights {} and the input {} differ in rank", to_string(stored),
                   to_string(input));
  if (!node.has_attribute("weight_perm")) return stored;
  return permute(stored, node.attribute<Dims>("weight_perm"), "weight_perm");
}

// The weights are [C_out, C_in / group, kernel...] for Conv, and [C_in, C_out / group, kernel...]
// for ConvTranspose.
Result<int64_t> output_channels(const InferenceContext& node, int64_t input_channels,
                                const Dims& filter, const ConvForm& form) {
  const int64_t groups = node.attribute<int64_t>("group");
  if (groups < 1 || groups > INT32_MAX)
    return invalid("group {} is outside [1, {}]", groups, INT32_MAX);
  TRY_ASSIGN(const int64_t grouped, multiply_dims(filter[1], groups));
  const bool divides = filter[0] == open_dim || filter[0] % groups == 0;
  if (!divides || !may_equal(input_channels, form.is_transposed ? filter[0] : grouped))
    return invalid("the weights {} do not fit the input {} with group = {}",
                   to_string(node.input(form.weights).dims), to_string(node.input(0).dims), groups);
  return form.is_transposed ? grouped : filter[0];
}

Result<TensorTypes> infer_conv(InferenceContext& node, const ConvForm& form,
                               tenon_element element) {
  TRY_ASSIGN(Image image, Image::of(node.input(0).dims, form.order));
  TRY_ASSIGN(const Dims filter, filter_dims(node, form));
  TRY_ASSIGN(image.channels, output_channels(node, image.channels, filter, form));
  if (node.has_input(form.bias)) {
    const Dims bias = node.input(form.bias).dims;
    if (bias.size() != 1 || !may_equal(bias[0], image.channels))
      return invalid("the bias {} does not fit the weights {}", to_string(bias),
                     to_string(node.input(form.weights).dims));
  }
  const auto output_dims = form.is_transposed ? conv_transpose_output_dims : conv_output_dims;
  TRY_ASSIGN(image.spatial, output_dims(node, image.spatial, {filter.begin() + 2, filter.end()}));
  return one_output(element, image.dims(form.order));
}

// The weights' scale or zero point is a scalar, or has one element per output channel.
Result<> check_per_channel(const NodeReader& node, size_t input, Name name,
                           const TensorTypes& outputs) {
  if (check_scalar(node, input, name)) return {};
  return check_list(node, input, name, outputs[0].dims[1]);
}

Result<TensorTypes> infer_conv_integer(InferenceContext& node) {
  TRY_ASSIGN(TensorTypes outputs, infer_conv(node, {.bias = SIZE_MAX}, TENON_INT32));
  TRY(check_scalar(node, 2, "x_zero_point"));
  TRY(check_per_channel(node, 3, "w_zero_point", outputs));
  return outputs;
}

Result<TensorTypes> infer_qlinear_conv(InferenceContext& node) {
  TRY_ASSIGN(TensorTypes outputs, infer_conv(node, {.weights = qlinear::w, .bias = qlinear::bias},
                                             node.input(qlinear::y_zero).element));
  const PortList ports = qlinear_ports();
  for (const size_t input : {qlinear::x_scale, qlinear::x_zero})
    TRY(check_scalar(node, input, ports[input].name));
  for (const size_t input : {qlinear::w_scale, qlinear::w_zero})
    TRY(check_per_channel(node, input, ports[input].name, outputs));
  return outputs;
}

Decomposed decompose_qlinear_conv(DecompositionBuilder& node) {
  Attributes window{{"auto_pad", node.attribute<std::string>("auto_pad")},
                    {"group", node.attribute<int64_t>("group")}};
  for (const char* name : {"dilations", "kernel_shape", "pads", "strides"})
    if (node.has_attribute(name)) window.push_back({name, node.attribute<Dims>(name)});
  const size_t spatial = node.input(qlinear::x).rank() - 2;
  ValueId sums = integer_accumulate(node, "ConvInteger", std::move(window));
  if (node.has_input(qlinear::bias))
    sums = node.apply("Add", {sums, along_axis(node, qlinear::bias, spatial)});
  const ValueId x_scale = along_axis(node, qlinear::x_scale, 0);
  return node.finish(
      {requantize_accumulators(node, sums, x_scale, along_axis(node, qlinear::w_scale, spatial))});
}

constexpr AttributeList convolution_attributes() {
  return window_attributes({attribute::with_default("group", 1),
                            attribute::optional("kernel_shape", TENON_ATTRIBUTE_INTS)});
}

template <Channels Order, bool IsTransposed>
constexpr OpSchema convolution_schema(OpName op) {
  OpSchema schema{.op = op,
                  .inputs = {{"X", elements::floats},
                             Port{"W"}.like(0).trainable(),
                             Port{"B"}.like(0).optional().trainable()},
                  .attributes = convolution_attributes(),
                  .infer = [](InferenceContext& node) {
                    return infer_conv(node, {Order, IsTransposed}, node.input(0).element);
                  }};
  if (Order == Channels::last)
    schema.attributes.push_back(attribute::required("weight_perm", TENON_ATTRIBUTE_INTS));
  if (IsTransposed)
    for (const char* name : {"output_padding", "output_shape"})
      schema.attributes.push_back(attribute::optional(name, TENON_ATTRIBUTE_INTS));
  return schema;
}

constexpr OpSchemas convolution_table() {
  PortList qlinear_inputs = qlinear_ports();
  qlinear_inputs.push_back(Port{"B", {TENON_INT32}}.optional());
  return {
      convolution_schema<Channels::first, false>(onnx_op("Conv")),
      convolution_schema<Channels::first, true>(onnx_op("ConvTranspose")),
      convolution_schema<Channels::last, false>(tenon_op("ConvChannelsLast")),
      convolution_schema<Channels::last, true>(tenon_op("ConvTransposeChannelsLast")),
      {.op = onnx_op("ConvInteger"),
       .inputs = integer_ports(),
       .attributes = convolution_attributes(),
       .infer = infer_conv_integer},
      {.op = onnx_op("QLinearConv"),
       .inputs = qlinear_inputs,
       .attributes = convolution_attributes(),
       .infer = infer_qlinear_conv,
       .decompose = decompose_qlinear_conv},
  };
}

}  // namespace

const Family convolution_family = kept_schemas<convolution_table>;

}  // namespace tenon::core::ops
