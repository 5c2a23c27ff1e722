#include "ops/pattern.hpp"

#include <algorithm>

namespace tenon::opencl {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

std::optional<Activation> clip(Node node) {
  const Value low = node.input(1);
  const Value high = node.input(2);
  for (const Value bound : {low, high})
    if (bound && !(bound.is_constant() && is_plain_float(bound))) return std::nullopt;
  return Activation{activation_clamp, low ? low.at<float>(0) : -infinity,
                    high ? high.at<float>(0) : infinity};
}

bool fills_with_zeros(Node pad) {
  const Value fill = pad.input(2);
  return is_float32(pad) && (!fill || (fill.is_constant() && fill.at<float>(0) == 0));
}

// Between float32 tensors, these operators leave the data in memory unchanged.
bool is_reshape(Node node) {
  return std::ranges::any_of(
      std::array{"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity", "Cast"},
      [&](const char* op) { return node.is(op); });
}

Activation take_activation(FusionChain& chain) {
  if (const Node gate = chain.take_gate()) {
    Activation gated = *activation_of(gate);
    gated.function = gate.is("Sigmoid") ? activation_silu : activation_hard_swish;
    return gated;
  }
  const Node next = chain.single_float_consumer();
  if (!next || next.input(0) != chain.tail()) return {};
  const auto activation = activation_of(next);
  if (activation) chain.take(next);
  return activation.value_or(Activation());
}

}  // namespace

Pattern Pattern::match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available) {
  Pattern pattern{.head = head, .nodes = {head}};
  FusionChain chain(pattern.nodes, is_available);
  if (const Node pad = fusions.pad ? chain.image_pad() : Node(); pad && fills_with_zeros(pad))
    pattern.pad = pattern.nodes.emplace_back(pad);
  if (fusions.channel_steps) pattern.channel_steps = chain.take_channel_steps();
  if (fusions.addends != Addends::none)
    pattern.addend = chain.take_addend(fusions.addends == Addends::broadcast);
  if (fusions.activation) pattern.activation = take_activation(chain);
  pattern.result = chain.tail();
  while (const Node next = chain.single_float_consumer()) {
    if (head.is("Split") || !is_reshape(next)) break;
    chain.take(next);
  }
  pattern.output = chain.tail();
  return pattern;
}

std::optional<Activation> activation_of(Node node) {
  if (node.is("Relu")) return Activation{activation_clamp, 0, infinity};
  if (node.is("Clip")) return clip(node);
  if (node.is("LeakyRelu")) return Activation{activation_leaky_relu, node.real("alpha")};
  if (node.is("Sigmoid")) return Activation{activation_sigmoid};
  if (node.is("HardSwish")) return Activation{activation_hard_swish, 1.F / 6, 0.5F};
  if (node.is("HardSigmoid"))
    return Activation{activation_hard_sigmoid, node.real("alpha"), node.real("beta")};
  return std::nullopt;
}

}  // namespace tenon::opencl
