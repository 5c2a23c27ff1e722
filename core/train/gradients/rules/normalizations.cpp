// Gradients of Softmax and the normalisations. Those that are not listed here are decomposed.
#include "train/gradients/rules.hpp"

namespace tenon::core::train {
namespace {

Term softmax_grad(Backward& node) {
  return node.y().apply("SoftmaxGradient", {node.dy()}, node.attributes({"axis"}));
}

Term log_softmax_grad(Backward& node) {
  const Term total = node.dy().reduced("ReduceSum", {node.attribute<int64_t>("axis")});
  return node.dy() - node.y().apply("Exp") * total;
}

// Whether Scale and B have exactly the normalised axes, and Y is the only output.
bool is_plain_layer_normalization(const NodeReader& node) {
  const Dims dims = node.input(0).dims;
  const auto axis = node.attribute<int64_t>("axis");
  const Dims row(axis < 0 ? dims.end() + axis : dims.begin() + axis, dims.end());
  return node.input(1).dims == row && (!node.has_input(2) || node.input(2).dims == row) &&
         !node.has_output(1) && !node.has_output(2);
}

void layer_norm_grad(Backward& node) {
  if (!node.needs_grad(0) && !node.needs_grad(1)) {
    node.add_grad(2, node.dy().summed_to(node.input(2).dims));
    return;
  }
  const auto partials = node.tape().apply(
      "LayerNormalizationGradient", {node.x(), node.x(1), node.dy()},
      node.attributes({"axis", "epsilon"}), {true, node.needs_grad(1), node.needs_grad(2)});
  for (size_t input = 0; input < partials.size(); ++input)
    if (node.needs_grad(input)) node.add_grad(input, partials[input]);
}

// Y = X / S^beta, where S = bias + alpha * (the mean of X^2 over a window of channels).
Term lrn_grad(Backward& node) {
  const Dims dims = node.input(0).dims;
  const auto size = node.attribute<int64_t>("size");
  const double alpha = node.attribute<float>("alpha");
  const double beta = node.attribute<float>("beta");
  // The window mean is a 1D average pool, with the channels as its spatial axis.
  const auto window_mean = [&](Term term, int64_t before) {
    return term.reshaped({dims[0], dims[1], *element_count(DimsView(dims).subspan(2))})
        .apply("AveragePoolChannelsLast", {},
               {{"kernel_shape", Dims{size}},
                {"pads", Dims{before, size - 1 - before}},
                {"count_include_pad", 1}})
        .reshaped(dims);
  };
  const Term x = node.x();
  const Term s = window_mean(x * x, (size - 1) / 2) * alpha + node.attribute<float>("bias");
  const Term through_s = x * window_mean(node.dy() * node.y() / s, size / 2) * (2 * alpha * beta);
  return node.dy() * s.apply("Pow", {s.number(-beta)}) - through_s;
}

}  // namespace

GradientRules normalization_rules() {
  return {
      {"LRN", lrn_grad},
      {"LayerNormalization", layer_norm_grad, is_plain_layer_normalization},
      {"LogSoftmax", log_softmax_grad},
      {"Softmax", softmax_grad},
  };
}

}  // namespace tenon::core::train
