#include "ops/pattern.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::opencl {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

std::optional<Activation> clip(Node node) {
  const Value low = node.input(1);
  const Value high = node.input(2);
  for (const Value bound : {low, high})
    if (bound && !(bound.is_constant() && is_float32(bound))) return std::nullopt;
  return Activation{activation_clamp, low ? low.at<float>(0) : -infinity,
                    high ? high.at<float>(0) : infinity};
}

bool pads_image_with_zeros(Node node) {
  if (!node.is("Pad") || node.text("mode") != "constant" || !is_float32(node.input(0)))
    return false;
  const Value fill = node.input(2);
  if (fill && (!fill.is_constant() || !is_float32(fill) || fill.at<float>(0) != 0)) return false;
  const DimsView pads = node.integers("pads");
  const size_t rank = node.output().rank();
  return pads.size() == 2 * rank && std::ranges::min(pads) >= 0 && pads[0] + pads[rank] == 0 &&
         pads[rank - 1] + pads.back() == 0;
}

// Between float32 tensors, these operators leave the data in memory unchanged.
bool is_reshape(Node node) {
  return std::ranges::any_of(
      std::array{"Reshape", "Flatten", "Squeeze", "Unsqueeze", "Identity", "Cast"},
      [&](const char* op) { return node.is(op); });
}

bool has_single_use(Value value) {
  return !value.is_graph_output() && value.consumers().size() == 1;
}

// Extends a pattern through intermediate values that have no consumer outside it.
class Matcher {
 public:
  Matcher(Pattern& pattern, const std::function<bool(Node)>& is_available)
      : pattern_(&pattern), is_available_(&is_available), tail_(pattern.head.output()) {}

  Value tail() const { return tail_; }

  void fuse_pad() {
    const Node pad = pattern_->input().producer();
    if (has_single_use(pattern_->input()) && can_fuse(pad) && pads_image_with_zeros(pad))
      pattern_->pad = pattern_->nodes.emplace_back(pad);
  }

  bool fuse_channel_step() {
    const Node next = sole_consumer();
    if (!next || !(next.is("Add") || next.is("Mul"))) return false;
    const Value other = other_input(next);
    if (!is_channel_constant(other, tail_.dims().back()) || other.rank() > tail_.rank())
      return false;
    // An infinity cannot be folded into a factor and shift: inf * 0 and inf - inf would give NaN.
    if (!std::ranges::all_of(other.to_vector<float>(), [](float x) { return std::isfinite(x); }))
      return false;
    pattern_->channel_steps.push_back({other, next.is("Mul")});
    fuse(next);
    return true;
  }

  void fuse_addend(Addends addends) {
    const Node next = sole_consumer();
    if (!next || !next.is("Add") || !is_float32(other_input(next))) return;
    if (addends == Addends::same_shape &&
        !std::ranges::equal(other_input(next).dims(), tail_.dims()))
      return;
    pattern_->addend = other_input(next);
    fuse(next);
  }

  void fuse_activation() {
    if (fuse_gate()) return;
    const Node next = sole_consumer();
    if (!next || next.input(0) != tail_) return;
    if (const auto activation = activation_of(next)) {
      pattern_->activation = *activation;
      fuse(next);
    }
  }

  bool fuse_reshape() {
    const Node next = sole_consumer();
    if (!next || !is_reshape(next)) return false;
    fuse(next);
    return true;
  }

 private:
  // Fuses x * Sigmoid(x) and x * HardSigmoid(x), the exported forms of SiLU and hard-swish.
  bool fuse_gate() {
    if (tail_.is_graph_output() || tail_.consumers().size() != 2) return false;
    const Node gate = tail_.consumers()[0];
    const Node mul = tail_.consumers()[1];
    if (!(gate.is("Sigmoid") || gate.is("HardSigmoid")) || !mul.is("Mul") || !can_fuse(gate) ||
        !can_fuse(mul) || other_input(mul) != gate.output() || !has_single_use(gate.output()))
      return false;
    pattern_->activation = *activation_of(gate);
    pattern_->activation.function = gate.is("Sigmoid") ? activation_silu : activation_hard_swish;
    fuse(gate);
    fuse(mul);
    return true;
  }

  bool can_fuse(Node node) const {
    return node && (*is_available_)(node) && node.output() && is_float32(node.output());
  }
  Node sole_consumer() const {
    return has_single_use(tail_) && can_fuse(tail_.consumers()[0]) ? tail_.consumers()[0] : Node();
  }
  Value other_input(Node node) const { return node.input(node.input(0) == tail_ ? 1 : 0); }
  void fuse(Node node) {
    pattern_->nodes.push_back(node);
    tail_ = node.output();
  }

  Pattern* pattern_;
  const std::function<bool(Node)>* is_available_;
  Value tail_;
};

}  // namespace

Pattern Pattern::match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available) {
  Pattern pattern{.head = head, .nodes = {head}};
  Matcher matcher(pattern, is_available);
  if (fusions.pad) matcher.fuse_pad();
  for (bool more = fusions.channel_steps; more;) more = matcher.fuse_channel_step();
  if (fusions.addends != Addends::none) matcher.fuse_addend(fusions.addends);
  if (fusions.activation) matcher.fuse_activation();
  pattern.result = matcher.tail();
  for (bool more = !head.is("Split"); more;) more = matcher.fuse_reshape();
  pattern.output = matcher.tail();
  return pattern;
}

bool is_float32(Value value) {
  return value.element() == TENON_FLOAT32 && !value.type().quantization();
}

bool is_channel_constant(Value value, int64_t channels) {
  if (!value.is_constant() || !is_float32(value)) return false;
  const int64_t count = value.type().count();
  return count == 1 || (count == channels && value.dims().back() == channels);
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
