// Gradients of convolutions, pools and Resize.
#include "passes/permutation.hpp"
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

Attributes with_attribute(Attributes attributes, std::string_view name, AttributeValue value) {
  set_attribute(attributes, name, std::move(value));
  return attributes;
}

Attributes conv_attributes(const Backward& node) {
  return node.attributes({"kernel_shape", "strides", "dilations", "pads", "group", "weight_perm"});
}

Attributes pool_attributes(const Backward& node) {
  return node.attributes(
      {"kernel_shape", "strides", "dilations", "pads", "ceil_mode", "count_include_pad"});
}

// For each spatial axis, how far the padded `image` extends past the last window. `windows` is the
// shape that has one position per window.
Dims overhang(const Backward& node, const Dims& image, const Dims& windows) {
  const auto& pads = node.attribute<Dims>("pads");
  Dims rest(pads.size() / 2);
  for (size_t axis = 0; axis < rest.size(); ++axis) {
    const int64_t last_start = (windows[axis + 1] - 1) * node.attribute<Dims>("strides")[axis];
    const int64_t last_tap =
        (node.attribute<Dims>("kernel_shape")[axis] - 1) * node.attribute<Dims>("dilations")[axis];
    rest[axis] =
        pads[axis] + image[axis + 1] + pads[rest.size() + axis] - last_start - last_tap - 1;
  }
  return rest;
}

void add_bias_grad(Backward& node) {
  if (node.needs_grad(2)) node.add_grad(2, node.dy().summed_to(node.input(2).dims));
}

// dW is computed first, so that X can be freed before dX is allocated.
void conv_grad(Backward& node) {
  if (node.needs_grad(1)) {
    const auto partials = node.tape().apply("ConvWeightGradient", {node.x(), node.dy()},
                                            conv_attributes(node), {true, node.needs_grad(2)});
    node.add_grad(1, partials[0]);
    if (node.needs_grad(2)) node.add_grad(2, partials[1]);
  } else {
    add_bias_grad(node);
  }
  if (!node.needs_grad(0)) return;
  const Dims unreached = overhang(node, node.x().dims(), node.y().dims());
  node.add_grad(
      0, node.dy().apply("ConvTransposeChannelsLast", {node.x(1)},
                         with_attribute(conv_attributes(node), "output_padding", unreached)));
}

// dX is a convolution of dY with the same weights. The border of dY that no filter tap wrote is
// cropped first, unless the strides skip it anyway.
void conv_transpose_grad(Backward& node) {
  add_bias_grad(node);
  if (!node.needs_grad(0) && !node.needs_grad(1)) return;
  const Dims unreached = overhang(node, node.y().dims(), node.x().dims());
  const size_t space = unreached.size();
  Dims pads = node.attribute<Dims>("pads");
  Dims crops(2 * (space + 2));
  for (size_t axis = 0; axis < space; ++axis) {
    int64_t& before = pads[axis];
    int64_t& after = pads[space + axis];
    after -= unreached[axis];
    crops[1 + axis] = std::min<int64_t>(before, 0);
    if (-after >= node.attribute<Dims>("strides")[axis]) crops[space + 3 + axis] = after;
    before = std::max<int64_t>(before, 0);
    after = std::max<int64_t>(after, 0);
  }
  const Term dy = node.dy().padded(crops);
  const Attributes filter = with_attribute(conv_attributes(node), "pads", pads);
  if (node.needs_grad(1)) node.add_grad(1, dy.apply("ConvWeightGradient", {node.x()}, filter));
  if (node.needs_grad(0)) node.add_grad(0, dy.apply("ConvChannelsLast", {node.x(1)}, filter));
}

Term max_pool_grad(Backward& node) {
  return node.x().apply("MaxPoolGradient", {node.dy()},
                        with_attribute(pool_attributes(node), "forward", node.name()));
}

Permutation channels_to_last(const Backward& node) {
  Permutation perm = identity_permutation(node.input(0).rank());
  std::rotate(perm.begin() + 1, perm.begin() + 2, perm.end());
  return perm;
}

// A MaxPool whose Indices output is used stays channels-first.
Term indexed_max_pool_grad(Backward& node) {
  const Permutation to_last = channels_to_last(node);
  const Term x = node.x().transposed(to_last);
  return x.apply("MaxPoolGradient", {node.dy().transposed(to_last)}, pool_attributes(node))
      .transposed(inverse(to_last));
}

Term max_unpool_grad(Backward& node) {
  return node.dy().reshaped({-1}).apply("Gather", {node.x(1)});
}

Term average_pool_grad(Backward& node) {
  return node.dy().apply("AveragePoolGradient", {},
                         with_attribute(pool_attributes(node), "input_shape", node.x().dims()));
}

// Each window contributes sign(X) * |X / Y|^(p - 1) * dY. AveragePoolGradient sums these over the
// windows, with the padding extended so that every window is complete.
Term lp_pool_grad(Backward& node) {
  const Permutation to_last = channels_to_last(node);
  const Dims image = permuted(node.input(0).dims, to_last);
  const Term x = node.x();
  const Term degree = x.number(static_cast<double>(node.attribute<int64_t>("p") - 1));
  const Term each = (node.dy() / node.y().nonzero().apply("Pow", {degree})).transposed(to_last);
  const Dims unreached = overhang(node, image, each.dims());
  Dims pads = node.attribute<Dims>("pads");
  for (size_t axis = 0; axis < unreached.size(); ++axis)
    pads[unreached.size() + axis] -= std::min<int64_t>(unreached[axis], 0);
  Attributes window = node.attributes({"kernel_shape", "strides", "dilations"});
  window.insert(window.end(), {{"pads", pads}, {"count_include_pad", 1}, {"input_shape", image}});
  const auto taps = static_cast<double>(*element_count(node.attribute<Dims>("kernel_shape")));
  const Term sums = (each * taps).apply("AveragePoolGradient", {}, std::move(window));
  return sums.transposed(inverse(to_last)) * x.apply("Sign") *
         x.apply("Abs").apply("Pow", {degree});
}

Term resize_grad(Backward& node) {
  const Attributes sampling =
      node.attributes({"antialias", "coordinate_transformation_mode", "cubic_coeff_a",
                       "exclude_outside", "mode", "nearest_mode", "roi", "scales"});
  return node.dy().apply("ResizeGradient", {},
                         with_attribute(sampling, "input_shape", node.x().dims()));
}

}  // namespace

GradientRules window_rules() {
  return {
      {"AveragePoolChannelsLast", average_pool_grad},
      {"ConvChannelsLast", conv_grad},
      {"ConvTransposeChannelsLast", conv_transpose_grad},
      {"LpPool", lp_pool_grad},
      {"MaxPool", indexed_max_pool_grad},
      {"MaxPoolChannelsLast", max_pool_grad},
      {"MaxUnpool", max_unpool_grad},
      {"Resize", resize_grad},
  };
}

}  // namespace tenon::core::train
