// Convolutions and pools, which become the channels-last operators with their weights in place.
#include <algorithm>

#include "rules.hpp"

namespace tenon::tflite {
namespace {

using format::Padding;

struct Window {
  Padding padding;
  Dims strides;
  Dims dilations = Dims(strides.size(), 1);
};

template <class Options>
Window window_2d(const Options& options) {
  return {options.padding(),
          {options.stride_h(), options.stride_w()},
          {options.dilation_h(), options.dilation_w()}};
}

Window window_3d(const format::Conv3D& options) {
  return {options.padding(),
          {options.stride_d(), options.stride_h(), options.stride_w()},
          {options.dilation_d(), options.dilation_h(), options.dilation_w()}};
}

NewNode sliding(const char* name, std::vector<ValueId> inputs, const Window& window,
                Attributes attributes) {
  attributes.push_back({"strides", window.strides});
  attributes.push_back({"dilations", window.dilations});
  return {.op = name,
          .inputs = std::move(inputs),
          .attributes = std::move(attributes),
          .domain = TENON_DOMAIN_TENON};
}

Attribute auto_pad(Padding padding) {
  return {"auto_pad", padding == Padding::SAME ? "SAME_UPPER" : "VALID"};
}

NewNode convolution(const Operation& op, const Window& window, Dims weight_perm, int64_t groups) {
  return sliding(
      "ConvChannelsLast", op.inputs(), window,
      {auto_pad(window.padding), {"weight_perm", std::move(weight_perm)}, {"group", groups}});
}

// Weights are [out, height, width, in / groups].
Translation conv_2d(Operation& op) {
  const auto& options = op.options<format::Conv2D>();
  const int64_t channels = op.extent(op.input(0), 3);
  const int64_t per_group = op.extent(op.input(1), 3);
  const int64_t groups = per_group > 0 && channels > per_group ? channels / per_group : 1;
  return op.activated(convolution(op, window_2d(options), {0, 3, 1, 2}, groups),
                      options.activation());
}

// Weights are [1, height, width, out], and the shapes imply the multiplier.
Translation depthwise_conv_2d(Operation& op) {
  const auto& options = op.options<format::DepthwiseConv2D>();
  int64_t channels = op.extent(op.input(0), 3);
  if (channels == TENON_OPEN_DIM && options.depth_multiplier() > 0)
    channels = op.extent(op.input(1), 3) / options.depth_multiplier();
  if (channels <= 0) return unsupported("the channel count of its input is not known");
  return op.activated(convolution(op, window_2d(options), {3, 0, 1, 2}, channels),
                      options.activation());
}

// Weights are [depth, height, width, in, out].
Translation conv_3d(Operation& op) {
  const auto& options = op.options<format::Conv3D>();
  return op.activated(convolution(op, window_3d(options), {4, 3, 0, 1, 2}, 1),
                      options.activation());
}

struct Transposed {
  ValueId data, weights, bias;
  Window window;
  Dims weight_perm;
};

NewNode transposed_node(const Transposed& conv, Attributes attributes) {
  attributes.push_back({"weight_perm", conv.weight_perm});
  return sliding("ConvTransposeChannelsLast", {conv.data, conv.weights, conv.bias}, conv.window,
                 std::move(attributes));
}

// How far the weights reach along a spatial axis.
Result<int64_t> reach(const Operation& op, const Transposed& conv, size_t axis) {
  const int64_t taps = op.extent(conv.weights, static_cast<size_t>(conv.weight_perm[axis + 2]));
  if (taps == TENON_OPEN_DIM) return unsupported("the shape of its weights is not known");
  const int64_t dilation = conv.window.dilations[axis];
  if (taps < 1 || taps > INT32_MAX || dilation < 1 || conv.window.strides[axis] < 1)
    return invalid("its window is empty or too large");
  return (taps - 1) * dilation + 1;
}

// The spatial extents, or nothing if one is open.
std::optional<Dims> spatial_extents(const Dims& dims, size_t count) {
  if (dims.size() != count + 2) return std::nullopt;
  const Dims extents(dims.begin() + 1, dims.end() - 1);
  const auto fits = [](int64_t extent) { return extent >= 0 && extent <= INT32_MAX; };
  return std::ranges::all_of(extents, fits) ? std::optional(extents) : std::nullopt;
}

std::optional<Dims> input_extents(const Operation& op, const Transposed& conv) {
  Dims dims(conv.weight_perm.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) dims[axis] = op.extent(conv.data, axis);
  return spatial_extents(dims, conv.window.strides.size());
}

// SAME takes half of the surplus from the start, and the end gives or takes the rest.
Translation transposed_to_fixed(const Operation& op, const Transposed& conv, const Dims& input,
                                const Dims& output) {
  const size_t count = input.size();
  Dims pads(2 * count);
  Dims extension(count);
  for (size_t axis = 0; axis < count; ++axis) {
    TENON_TRY_ASSIGN(const int64_t span, reach(op, conv, axis));
    const int64_t surplus = (input[axis] - 1) * conv.window.strides[axis] + span - output[axis];
    if (conv.window.padding == Padding::SAME) pads[axis] = std::max<int64_t>(surplus, 0) / 2;
    pads[count + axis] = std::max<int64_t>(surplus - pads[axis], 0);
    extension[axis] = std::max<int64_t>(-surplus, 0);
  }
  return transposed_node(conv, {{"pads", pads}, {"output_padding", extension}});
}

// Computes the largest output that the strides allow, and cuts the wanted one out of it.
Translation transposed_to_open(Operation& op, const Transposed& conv, ValueId shape) {
  Dims extension = conv.window.strides;
  for (int64_t& stride : extension) --stride;
  const ValueId whole = op.add(transposed_node(conv, {{"output_padding", extension}}));
  const ValueId axes = op.list(axes_from(1, std::ssize(extension) + 1));
  const ValueId wanted = op.add({"Gather", {shape, axes}});
  ValueId starts = op.list(Dims(extension.size(), 0));
  if (conv.window.padding == Padding::SAME) {
    const ValueId extents = op.add({"Gather", {op.add({"Shape", {whole}}), axes}});
    const ValueId surplus =
        op.add({"Sub", {op.add({"Sub", {extents, op.list(extension)}}), wanted}});
    starts = op.add({"Div", {op.add({"Max", {surplus, starts}}), op.number(2)}});
  }
  return NewNode{"Slice", {whole, starts, op.add({"Add", {starts, wanted}}), axes}};
}

// The inputs are the output's shape, the weights, the data and the bias.
Translation transposed(Operation& op, Window window, Dims weight_perm,
                       format::Activation activation) {
  const Transposed conv{op.input(2), op.input(1), op.input(3), std::move(window),
                        std::move(weight_perm)};
  // With an open batch the shape is computed, but the signature still fixes the other extents.
  const Dims shape =
      op.known(op.input(0)).value_or(op.has_output_signature() ? op.output_type().dims : Dims());
  const auto input = input_extents(op, conv);
  const auto output = spatial_extents(shape, conv.window.strides.size());
  TENON_TRY_ASSIGN(NewNode node, input && output ? transposed_to_fixed(op, conv, *input, *output)
                                                 : transposed_to_open(op, conv, op.index_list(0)));
  return op.activated(std::move(node), activation);
}

// Weights are [out, height, width, in].
Translation transpose_conv(Operation& op) {
  const auto& options = op.options<format::TransposeConv>();
  return transposed(op, {options.padding(), {options.stride_h(), options.stride_w()}}, {3, 0, 1, 2},
                    options.activation());
}

// Weights are [depth, height, width, out, in].
Translation conv_3d_transpose(Operation& op) {
  const auto& options = op.options<format::Conv3D>();
  return transposed(op, window_3d(options), {4, 3, 0, 1, 2}, options.activation());
}

// MediaPipe's operator has no input for the shape, and its options are a C struct.
Translation transpose_conv_with_bias(Operation& op) {
  struct {
    int32_t padding, stride_w, stride_h;
  } options{};
  constexpr int32_t same = 1;
  if (op.custom_options().size() < sizeof options) return invalid("its options are too short");
  std::memcpy(&options, op.custom_options().data(), sizeof options);
  const Transposed conv{op.input(0),
                        op.input(1),
                        op.input(2),
                        {options.padding == same ? Padding::SAME : Padding::VALID,
                         {options.stride_h, options.stride_w}},
                        {3, 0, 1, 2}};
  if (options.padding != same) return transposed_node(conv, {});
  const auto input = input_extents(op, conv);
  if (!input) return unsupported("the size of its input is not fixed");
  Dims output;
  for (size_t axis = 0; axis < input->size(); ++axis) {
    TENON_TRY_ASSIGN(const int64_t span, reach(op, conv, axis));
    const int64_t last = (*input)[axis] - 1;
    const int64_t stride = conv.window.strides[axis];
    output.push_back(last * stride + std::min(span, last % stride + 1));
  }
  return transposed_to_fixed(op, conv, *input, output);
}

NewNode pooling(const char* name, ValueId data, const format::Pool2D& options) {
  return sliding(name, {data}, {options.padding(), {options.stride_h(), options.stride_w()}},
                 {auto_pad(options.padding()),
                  {"kernel_shape", Dims{options.window_h(), options.window_w()}}});
}

Translation pool(Operation& op, const char* name) {
  const auto& options = op.options<format::Pool2D>();
  return op.activated(pooling(name, op.input(0), options), options.activation());
}

Translation l2_pool(Operation& op) {
  const auto& options = op.options<format::Pool2D>();
  const ValueId squares = op.add({"Mul", {op.input(0), op.input(0)}});
  return op.activated({"Sqrt", {op.add(pooling("AveragePoolChannelsLast", squares, options))}},
                      options.activation());
}

}  // namespace

Rules convolution_rules() {
  return {
      {Builtin::AVERAGE_POOL_2D, with(pool, "AveragePoolChannelsLast")},
      {Builtin::CONV_2D, conv_2d},
      {Builtin::CONV_3D, conv_3d},
      {Builtin::CONV_3D_TRANSPOSE, conv_3d_transpose},
      {Builtin::CUSTOM, transpose_conv_with_bias, "Convolution2DTransposeBias"},
      {Builtin::DEPTHWISE_CONV_2D, depthwise_conv_2d},
      {Builtin::L2_POOL_2D, l2_pool},
      {Builtin::MAX_POOL_2D, with(pool, "MaxPoolChannelsLast")},
      {Builtin::TRANSPOSE_CONV, transpose_conv},
  };
}

}  // namespace tenon::tflite
