#include "pattern.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tenon::cpu {
namespace {

bool is_plain_float(Value value) {
  return value.element() == TENON_FLOAT32 && !value.type().quantization();
}

bool pads_image_with_zeros(Node node) {
  if (!node.is("Pad") || node.text("mode") != "constant") return false;
  if (const Value fill = node.input(2); fill && (!fill.is_constant() || fill.at<float>(0) != 0))
    return false;
  const DimsView pads = node.integers("pads");
  const size_t rank = node.output().rank();
  return pads.size() == 2 * rank && std::ranges::min(pads) >= 0 && pads[0] + pads[rank] == 0 &&
         pads[rank - 1] + pads.back() == 0;
}

// Grows a pattern downstream, through values that nothing else needs.
class Matcher {
 public:
  Matcher(Pattern& pattern, const std::function<bool(Node)>& is_available)
      : pattern_(&pattern), is_available_(&is_available), tail_(pattern.head.output()) {}

  bool can_take(Node node) const { return node && (*is_available_)(node) && is_float32(node); }

  bool take_channel_step() {
    const Node next = sole_reader();
    if (!next || !(next.is("Add") || next.is("Mul"))) return false;
    const Value other = other_input(next);
    if (!is_channel_constant(other, tail_.dims().back()) || other.rank() > tail_.rank())
      return false;
    // Folded into the weights, an infinity would meet other signs and zeros, and give NaN.
    if (!std::ranges::all_of(other.to_vector<float>(), [](float x) { return std::isfinite(x); }))
      return false;
    pattern_->channel_steps.push_back({other, next.is("Mul")});
    take(next);
    return true;
  }

  void take_residual(bool may_broadcast) {
    const Node next = sole_reader();
    if (!next || !next.is("Add")) return;
    if (!may_broadcast && !std::ranges::equal(other_input(next).dims(), tail_.dims())) return;
    pattern_->residual = other_input(next);
    take(next);
  }

  void take_activation() {
    if (take_gate()) return;
    const Node next = sole_reader();
    if (const auto activation =
            next && next.input(0) == tail_ ? Activation::of(next) : std::nullopt) {
      pattern_->activation = *activation;
      take(next);
    }
  }

 private:
  // x * Sigmoid(x) and x * HardSigmoid(x), as exporters spell SiLU and hard-swish.
  bool take_gate() {
    if (tail_.is_graph_output() || tail_.consumers().size() != 2) return false;
    const Node gate = tail_.consumers()[0];
    const Node product = tail_.consumers()[1];
    if (!(gate.is("Sigmoid") || gate.is("HardSigmoid")) || !product.is("Mul") || !can_take(gate) ||
        !can_take(product))
      return false;
    const Value gated = gate.output();
    if (other_input(product) != gated || gated.consumers().size() != 1 || gated.is_graph_output())
      return false;
    pattern_->activation = *Activation::of(gate);
    pattern_->activation.function = gate.is("Sigmoid") ? Unary::silu : Unary::hard_swish;
    take(gate);
    take(product);
    return true;
  }

  Node sole_reader() const {
    const bool is_private = !tail_.is_graph_output() && tail_.consumers().size() == 1;
    return is_private && can_take(tail_.consumers()[0]) ? tail_.consumers()[0] : Node();
  }
  Value other_input(Node node) const { return node.input(node.input(0) == tail_ ? 1 : 0); }
  void take(Node node) {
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
  const Value input = head.input(0);
  if (fusions.pad && input.consumers().size() == 1 && !input.is_graph_output() &&
      matcher.can_take(input.producer()) && pads_image_with_zeros(input.producer()))
    pattern.pad = pattern.nodes.emplace_back(input.producer());
  for (bool more = fusions.channel_steps; more;) more = matcher.take_channel_step();
  if (fusions.residual) matcher.take_residual(fusions.broadcast_residual);
  if (fusions.activation) matcher.take_activation();
  return pattern;
}

bool is_channel_constant(Value value, int64_t channels) {
  if (!value.is_constant() || !is_plain_float(value)) return false;
  const int64_t count = value.type().count();
  return count == 1 || (count == channels && value.dims().back() == channels);
}

bool is_float32(Node node) {
  const auto is_unquantised = [](Value value) { return !value || !value.type().quantization(); };
  return node.input(0) && node.output() && is_plain_float(node.input(0)) &&
         is_plain_float(node.output()) && std::ranges::all_of(node.inputs(), is_unquantised);
}

ChannelMap::ChannelMap(const Pattern& pattern, size_t channels, Value bias, float product_scale,
                       float bias_scale)
    : scale(channels, product_scale),
      shift(channels, 0),
      sources{pattern.head.input(1)},
      key(concat(std::bit_cast<uint32_t>(product_scale), " ", std::bit_cast<uint32_t>(bias_scale),
                 " ")) {
  const auto of_channel = [](Value constant, size_t channel) {
    return constant.at<float>(constant.type().count() == 1 ? 0 : channel);
  };
  if (bias) {
    for (size_t c = 0; c < channels; ++c) shift[c] = bias_scale * of_channel(bias, c);
    sources.push_back(bias);
    key += 'b';
  }
  for (const auto& [constant, multiplies] : pattern.channel_steps) {
    for (size_t c = 0; c < channels; ++c) {
      const float number = of_channel(constant, c);
      if (multiplies) scale[c] *= number;
      shift[c] = multiplies ? shift[c] * number : shift[c] + number;
    }
    sources.push_back(constant);
    key += multiplies ? '*' : '+';
  }
}

}  // namespace tenon::cpu
