#include "operators.hpp"

#include <algorithm>
#include <cmath>

namespace xnnpack {
namespace {

constexpr float lowest = -INFINITY;
constexpr float highest = INFINITY;

bool is_absent_or_constant(Value value) { return !value || value.is_constant(); }

bool are_all(DimsView numbers, int64_t wanted) {
  return std::all_of(numbers.begin(), numbers.end(), [=](int64_t it) { return it == wanted; });
}

float number_or(Value constant, float fallback) {
  return constant ? constant.at<float>(0) : fallback;
}

// The host has already canonicalized these attributes, so the pads are explicit.
struct Window {
  explicit Window(Node node)
      : pads(node.integers("pads")),
        size(node.integers("kernel_shape")),
        strides(node.integers("strides")),
        dilations(node.integers("dilations")) {}

  DimsView pads;  // Top, left, bottom, right.
  DimsView size;
  DimsView strides;
  DimsView dilations;
};

const char* convolution_unsupported(Node node) {
  if (node.input(0).rank() != 4) return "it takes 2D windows only";
  return is_absent_or_constant(node.input(1)) && is_absent_or_constant(node.input(2))
             ? nullptr
             : "its weights must be constant";
}

xnn_status convolution(Region& region, Node node) {
  const auto [pads, size, strides, dilations] = Window(node);
  const DimsView perm = node.integers("weight_perm");  // To [output, input, height, width].
  const int64_t groups = node.integer("group");
  const int64_t channels = node.input(0).dims()[3] / groups;
  const int64_t filters = node.output().dims()[3] / groups;
  const uint32_t x = region.id(node.input(0));
  const uint32_t bias = region.id(node.input(2));
  const uint32_t y = region.id(node.output());
  if (channels == 1)
    return xnn_define_depthwise_convolution_2d(
        region.subgraph(), pads[0], pads[3], pads[2], pads[1], size[0], size[1], strides[0],
        strides[1], dilations[0], dilations[1], filters, groups, lowest, highest, x,
        region.transposed(node.input(1), {perm[1], perm[2], perm[3], perm[0]}), bias, y, 0);
  return xnn_define_convolution_2d(
      region.subgraph(), pads[0], pads[3], pads[2], pads[1], size[0], size[1], strides[0],
      strides[1], dilations[0], dilations[1], groups, channels, filters, lowest, highest, x,
      region.transposed(node.input(1), {perm[0], perm[2], perm[3], perm[1]}), bias, y, 0);
}

const char* pool_unsupported(Node node) {
  const Window window(node);
  if (node.input(0).rank() != 4) return "it takes 2D windows only";
  if (are_all(window.size, 1) || node.integer("ceil_mode") != 0 || !are_all(window.dilations, 1))
    return "it takes no window of 1x1, no dilation and no ceil_mode";
  return node.integer("count_include_pad") == 0 ? nullptr : "it does not count padding";
}

xnn_status pool(Region& region, Node node) {
  const auto [pads, size, strides, dilations] = Window(node);
  const uint32_t x = region.id(node.input(0));
  const uint32_t y = region.id(node.output());
  return node.is("MaxPoolChannelsLast")
             ? xnn_define_max_pooling_2d(region.subgraph(), pads[0], pads[3], pads[2], pads[1],
                                         size[0], size[1], strides[0], strides[1], 1, 1, lowest,
                                         highest, x, y, 0)
             : xnn_define_average_pooling_2d(region.subgraph(), pads[0], pads[3], pads[2], pads[1],
                                             size[0], size[1], strides[0], strides[1], lowest,
                                             highest, x, y, 0);
}

const char* mean_unsupported(Node node) {
  const bool is_spatial =
      node.input(0).rank() == 4 && node.integers("axes").to_vector() == Dims{1, 2};
  return is_spatial ? nullptr : "it takes the mean of height and width only";
}

xnn_status mean(Region& region, Node node) {
  return xnn_define_global_average_pooling_2d(
      region.subgraph(), lowest, highest, region.id(node.input(0)), region.id(node.output()), 0);
}

const char* dense_unsupported(Node node) {
  const Value bias = node.input(2);
  if (!node.input(1).is_constant() || node.input(1).rank() != 2 || !is_absent_or_constant(bias))
    return "its weights must be a constant matrix";
  if (node.is("Gemm") &&
      (node.integer("transA") != 0 || node.real("alpha") != 1 || node.real("beta") != 1))
    return "it takes no transA, alpha or beta";
  const int64_t columns = node.output().dims().back();
  const bool is_row =
      !bias || (bias.rank() > 0 && bias.dims().back() == columns && bias.type().count() == columns);
  return is_row ? nullptr : "its bias must be one row";
}

xnn_status dense(Region& region, Node node) {
  const uint32_t weights =
      region.transposed(node.input(1), node.integer("transB") != 0 ? Dims{0, 1} : Dims{1, 0});
  return xnn_define_fully_connected(region.subgraph(), lowest, highest, region.id(node.input(0)),
                                    weights, region.flattened(node.input(2)),
                                    region.id(node.output()), 0);
}

const char* binary_unsupported(Node node) {
  return node.inputs().size() == 2 ? nullptr : "it takes two inputs";
}

template <auto Define>
xnn_status binary(Region& region, Node node) {
  return Define(region.subgraph(), lowest, highest, region.id(node.input(0)),
                region.id(node.input(1)), region.id(node.output()), 0);
}

template <auto Define>
xnn_status unary(Region& region, Node node) {
  return Define(region.subgraph(), region.id(node.input(0)), region.id(node.output()), 0);
}

const char* clamp_unsupported(Node node) {
  if (!is_absent_or_constant(node.input(1)) || !is_absent_or_constant(node.input(2)))
    return "its bounds must be constant";
  return number_or(node.input(1), lowest) < number_or(node.input(2), highest)
             ? nullptr
             : "its range is empty";
}

xnn_status clamp(Region& region, Node node) {
  return xnn_define_clamp(region.subgraph(), number_or(node.input(1), node.is("Relu") ? 0 : lowest),
                          number_or(node.input(2), highest), region.id(node.input(0)),
                          region.id(node.output()), 0);
}

const char* softmax_unsupported(Node node) {
  const auto rank = static_cast<int64_t>(node.output().rank());
  return (node.integer("axis") + rank) % rank == rank - 1 ? nullptr : "it takes the last axis only";
}

const char* pad_unsupported(Node node) {
  const DimsView pads = node.integers("pads");
  const bool only_adds = !pads.empty() && *std::min_element(pads.begin(), pads.end()) >= 0;
  return only_adds && node.text("mode") == "constant" && is_absent_or_constant(node.input(2))
             ? nullptr
             : "it only adds a constant border";
}

xnn_status pad(Region& region, Node node) {
  const std::vector<size_t> pads(node.integers("pads").begin(), node.integers("pads").end());
  return xnn_define_static_constant_pad(region.subgraph(), pads.data(), &pads[pads.size() / 2],
                                        number_or(node.input(2), 0), region.id(node.input(0)),
                                        region.id(node.output()), 0);
}

xnn_status reshape(Region& region, Node node) {
  const std::vector<size_t> dims(node.output().dims().begin(), node.output().dims().end());
  return xnn_define_static_reshape(region.subgraph(), dims.size(), dims.data(),
                                   region.id(node.input(0)), region.id(node.output()), 0);
}

struct Translation {
  std::string_view op;
  xnn_status (*define)(Region& region, Node node);
  const char* (*unsupported_reason)(Node node) = nullptr;
};

constexpr Translation translations[] = {
    {"ConvChannelsLast", convolution, convolution_unsupported},
    {"MaxPoolChannelsLast", pool, pool_unsupported},
    {"AveragePoolChannelsLast", pool, pool_unsupported},
    {"ReduceMean", mean, mean_unsupported},
    {"Gemm", dense, dense_unsupported},
    {"MatMul", dense, dense_unsupported},
    {"Add", binary<xnn_define_add2>, binary_unsupported},
    {"Sub", binary<xnn_define_subtract>, binary_unsupported},
    {"Mul", binary<xnn_define_multiply2>, binary_unsupported},
    {"Div", binary<xnn_define_divide>, binary_unsupported},
    {"Relu", clamp},
    {"Clip", clamp, clamp_unsupported},
    {"HardSwish", unary<xnn_define_hardswish>},
    {"Sigmoid", unary<xnn_define_sigmoid>},
    {"Softmax", unary<xnn_define_softmax>, softmax_unsupported},
    {"Pad", pad, pad_unsupported},
    {"Reshape", reshape},
    {"Flatten", reshape},
    {"Squeeze", reshape},
    {"Unsqueeze", reshape},
};

const Translation* translation_of(Node node) {
  for (const Translation& translation : translations)
    if (node.is(translation.op)) return &translation;
  return nullptr;
}

// Integer inputs are shapes and axes, which the host has read already.
bool fits(Value value, bool may_be_shape) {
  if (!value || (may_be_shape && value.element() == TENON_INT64)) return true;
  const DimsView dims = value.dims();
  return value.element() == TENON_FLOAT32 && dims.size() <= XNN_MAX_TENSOR_DIMS &&
         std::count(dims.begin(), dims.end(), 0) == 0;
}

}  // namespace

const char* unsupported_reason(Node node) {
  const Translation* translation = translation_of(node);
  if (!translation) return "XNNPACK lacks this operator";
  bool all_fit = fits(node.output(), false);
  for (const Value input : node.inputs()) all_fit = all_fit && fits(input, input != node.input(0));
  if (!all_fit) return "it takes float32 of up to 6 axes, and no empty tensor";
  return translation->unsupported_reason ? translation->unsupported_reason(node) : nullptr;
}

xnn_status add_node(Region& region, Node node) {
  return translation_of(node)->define(region, node);
}

}  // namespace xnnpack
