#include "fusion/pattern.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tenon::cpu {
namespace {

bool is_zero(Value value) {
  return value.is_constant() && is_real(value) && StoredNumbers(value).real(0) == 0;
}

bool pads_image_with_zeros(Node node) {
  if (!node.is("Pad") || node.text("mode") != "constant") return false;
  if (!same_representation(node.input(0), node.output()) ||
      (node.input(2) && !is_zero(node.input(2))))
    return false;
  const DimsView pads = node.integers("pads");
  const size_t rank = node.output().rank();
  return pads.size() == 2 * rank && std::ranges::min(pads) >= 0 && pads[0] + pads[rank] == 0 &&
         pads[rank - 1] + pads.back() == 0;
}

// Whether the node multiplies or divides a tensor of rank 2 or more by the scalar at input `index`.
// The answer stays the same when dynamic dimensions become known.
bool scales_by(Node node, size_t index) {
  const Value scalar = node.input(index);
  return (node.is("Mul") || (node.is("Div") && index == 1)) && is_float32(node) &&
         scalar.rank() <= 1 && scalar.type().count() == 1 && node.input(1 - index).rank() >= 2;
}

// Extends a pattern through intermediate values that have no consumer outside it.
class Matcher {
 public:
  Matcher(Pattern& pattern, const std::function<bool(Node)>& is_available)
      : pattern_(&pattern), is_available_(&is_available), tail_(pattern.head.output()) {}

  Value tail() const { return tail_; }

  void take_pad() {
    const Node pad = fusable_producer(pattern_->input());
    if (!pad || !pads_image_with_zeros(pad)) return;
    pattern_->pad = pattern_->nodes.emplace_back(pad);
    pattern_->operands[0].source = pad.input(0);
  }

  void take_views(Operand& operand, bool takes_scalars) {
    while (const Node node = fusable_producer(operand.source)) {
      if (node.is("Transpose") && same_representation(node.input(0), node.output())) {
        operand.transposes.insert(operand.transposes.begin(), node);
        operand.source = node.input(0);
      } else if (takes_scalars && (scales_by(node, 0) || scales_by(node, 1))) {
        const size_t index = scales_by(node, 0) ? 0 : 1;
        operand.scalars.push_back({node.input(index), node.is("Div")});
        operand.source = node.input(1 - index);
      } else {
        return;
      }
      pattern_->nodes.push_back(node);
    }
  }

  bool take_scores() {
    AttentionScores scores;
    std::vector<Node> nodes;
    const Node softmax = weights_behind(pattern_->input(), nodes);
    if (!can_take(softmax) || !softmax.is("Softmax") ||
        !std::cmp_equal(softmax.integer("axis") + 1, softmax.output().rank()))
      return false;
    scores.zeroes_nan = !nodes.empty();
    nodes.push_back(softmax);
    Value sums = softmax.input(0);
    if (const Node add = fusable_producer(sums); can_take(add) && add.is("Add")) {
      const size_t side = scaled_matmul(add.input(0), nullptr, nullptr) ? 0 : 1;
      sums = add.input(side);
      scores.mask = add.input(1 - side);
      nodes.push_back(add);
    }
    scores.matmul = scaled_matmul(sums, &scores.scalars, &nodes);
    if (!scores.matmul) return false;
    pattern_->nodes.insert(pattern_->nodes.end(), nodes.begin(), nodes.end());
    for (size_t i = 0; i < 2; ++i) take_views(scores.operands[i] = {scores.matmul.input(i)}, true);
    pattern_->scores = std::move(scores);
    return true;
  }

  void take_rescale() {
    const Node cast = single_consumer();
    if (!cast || !cast.is("Cast") || !is_plain_float(cast.output())) return;
    take(cast);
    pattern_->rescale.factor = take_per_channel("Mul");
    pattern_->rescale.shift = take_per_channel("Add");
  }

  void take_added_bias() {
    const Node next = single_float_consumer();
    if (!pattern_->head.input(2) && next && next.is("Add") && !other_input(next).is_constant())
      pattern_->added_bias = take_per_channel("Add");
  }

  bool take_channel_step() {
    const Node next = single_float_consumer();
    if (!next || !(next.is("Add") || next.is("Mul"))) return false;
    const Value other = other_input(next);
    if (!is_channel_constant(other, tail_.dims().back()) || other.rank() > tail_.rank())
      return false;
    // An infinity cannot be folded into the weights: inf * 0 and inf - inf would give NaN.
    if (!std::ranges::all_of(other.to_vector<float>(), [](float x) { return std::isfinite(x); }))
      return false;
    pattern_->channel_steps.push_back({other, next.is("Mul")});
    take(next);
    return true;
  }

  void take_residual(bool may_broadcast) {
    const Node next = single_float_consumer();
    if (!next || !next.is("Add")) return;
    if (!may_broadcast && !std::ranges::equal(other_input(next).dims(), tail_.dims())) return;
    pattern_->residual = other_input(next);
    take(next);
  }

  bool take_mask() {
    const Node next = single_float_consumer();
    if (!next || !next.is("ClipGradient") || next.input(1) != tail_ ||
        !pattern_->head.output().type().is_fixed() || !tail_.type().is_fixed())
      return false;
    pattern_->mask = next.input(0);
    pattern_->activation = {Unary::clamp, next.real("min"), next.real("max")};
    take(next);
    return true;
  }

  void take_activation() {
    if (take_gate()) return;
    const Node next = single_consumer();
    if (!next || next.input(0) != tail_ || !same_representation(tail_, next.output())) return;
    const auto activation = Activation::of(next);
    // On quantised results, only a clamp can be fused, by narrowing the saturation range.
    if (!activation || (!is_plain_float(tail_) && activation->function != Unary::clamp)) return;
    pattern_->activation = *activation;
    take(next);
  }

 private:
  bool can_take(Node node) const { return node && (*is_available_)(node) && is_float32(node); }

  // Returns the producer of `weights`, skipping a Where(IsNaN(x), 0, x), which goes into `nodes`.
  Node weights_behind(Value weights, std::vector<Node>& nodes) const {
    const Node where = fusable_producer(weights);
    if (!where || !where.is("Where")) return where;
    const Node test = fusable_producer(where.input(0));
    const Value x = where.input(2);
    if (!test || !test.is("IsNaN") || test.input(0) != x || x.consumers().size() != 2 ||
        x.is_graph_output() || !is_zero(where.input(1)) || where.input(1).type().count() != 1 ||
        where.input(1).rank() > x.rank())
      return {};
    nodes = {where, test};
    return if_available(x.producer());
  }

  // Finds the MatMul behind `sums` and any scalar factors. Appends to any non-null list.
  Node scaled_matmul(Value sums, std::vector<Operand::Scalar>* scalars,
                     std::vector<Node>* nodes) const {
    for (Node node = fusable_producer(sums); can_take(node); node = fusable_producer(sums)) {
      if (nodes) nodes->push_back(node);
      if (node.is("MatMul"))
        return std::min(node.input(0).rank(), node.input(1).rank()) >= 2 &&
                       !node.input(1).is_constant()
                   ? node
                   : Node();
      if (!scales_by(node, 0) && !scales_by(node, 1)) break;
      const size_t index = scales_by(node, 0) ? 0 : 1;
      if (scalars) scalars->push_back({node.input(index), node.is("Div")});
      sums = node.input(1 - index);
    }
    return {};
  }

  Value take_per_channel(std::string_view op) {
    const Node next = single_float_consumer();
    if (!next || !next.is(op) || tail_.rank() == 0) return {};
    const Value other = other_input(next);
    if (other.rank() > tail_.rank() || !is_scalar_or_per_channel(other, tail_.dims().back()))
      return {};
    take(next);
    return other;
  }

  // Fuses x * Sigmoid(x) and x * HardSigmoid(x), the exported forms of SiLU and hard-swish.
  bool take_gate() {
    if (tail_.is_graph_output() || tail_.consumers().size() != 2) return false;
    const Node gate = tail_.consumers()[0];
    const Node mul = tail_.consumers()[1];
    if (!(gate.is("Sigmoid") || gate.is("HardSigmoid")) || !mul.is("Mul") || !can_take(gate) ||
        !can_take(mul))
      return false;
    const Value gated = gate.output();
    if (other_input(mul) != gated || gated.consumers().size() != 1 || gated.is_graph_output())
      return false;
    pattern_->activation = *Activation::of(gate);
    pattern_->activation.function = gate.is("Sigmoid") ? Unary::silu : Unary::hard_swish;
    take(gate);
    take(mul);
    return true;
  }

  static bool has_single_use(Value value) {
    return !value.is_graph_output() && value.consumers().size() == 1;
  }
  Node if_available(Node node) const { return node && (*is_available_)(node) ? node : Node(); }
  Node fusable_producer(Value value) const {
    return has_single_use(value) ? if_available(value.producer()) : Node();
  }
  Node single_consumer() const {
    return has_single_use(tail_) ? if_available(tail_.consumers()[0]) : Node();
  }
  Node single_float_consumer() const {
    return can_take(single_consumer()) ? single_consumer() : Node();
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

Pattern::Pattern(Node alone)
    : head(alone),
      operands{{{alone.input(0)}, {alone.input(1)}}},
      output(alone.output()),
      nodes{alone} {}

Pattern Pattern::match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available) {
  Pattern pattern(head);
  Matcher matcher(pattern, is_available);
  if (fusions.scores && matcher.take_scores()) {
    matcher.take_views(pattern.operands[1], false);
    return pattern;
  }
  if (fusions.pad) matcher.take_pad();
  if (fusions.transposes)
    for (Operand& operand : pattern.operands) matcher.take_views(operand, fusions.operand_scalars);
  if (fusions.rescale) matcher.take_rescale();
  if (fusions.added_bias) matcher.take_added_bias();
  for (bool more = fusions.channel_steps; more;) more = matcher.take_channel_step();
  if (fusions.residual) matcher.take_residual(fusions.broadcast_residual);
  const bool is_masked = fusions.mask && matcher.take_mask();
  if (fusions.activation && !is_masked) matcher.take_activation();
  pattern.output = matcher.tail();
  return pattern;
}

Value Pattern::dynamic_bias() const {
  return head.input(2) && !head.input(2).is_constant() ? head.input(2) : added_bias;
}

bool Pattern::reads_at_run(Value constant) const {
  if (scores) return true;
  std::vector<Value> read{input(), residual, mask, rescale.factor, rescale.shift};
  if (!head.input(1).is_constant() || has_dynamic_weights(head)) read.push_back(operands[1].source);
  // The zero points of MatMulInteger and ConvInteger.
  if (head.op().ends_with("Integer")) read.insert(read.end(), {head.input(2), head.input(3)});
  // sequence_lens, initial_h and initial_c.
  if (head.is("LSTM") || head.is("GRU"))
    read.insert(read.end(), {head.input(4), head.input(5), head.input(6)});
  for (const Operand& operand : operands)
    for (const Operand::Scalar& scalar : operand.scalars) read.push_back(scalar.value);
  return std::ranges::count(read, constant) > 0;
}

bool is_scalar_or_per_channel(Value value, int64_t channels) {
  if (!value.type().is_fixed()) return false;
  const int64_t count = value.type().count();
  return count == 1 || (count == channels && value.dims().back() == channels);
}

bool is_channel_constant(Value value, int64_t channels) {
  return value.is_constant() && is_real(value) && is_scalar_or_per_channel(value, channels);
}

bool has_dynamic_weights(Node matmul) {
  const auto is_dynamic = [](Value value) { return value && !value.is_constant(); };
  return is_float32(matmul) && (is_dynamic(matmul.input(1)) || is_dynamic(matmul.input(2)));
}

bool is_float32(Node node) {
  const auto is_unquantised = [](Value value) { return !value || !value.type().quantization(); };
  return node.input(0) && node.output() && is_plain_float(node.input(0)) &&
         is_plain_float(node.output()) && std::ranges::all_of(node.inputs(), is_unquantised);
}

bool is_float_gemm(Node node) {
  const Value weights = node.input(1);
  const Value bias = node.input(2);
  return is_plain_float(node.input(0)) && is_plain_float(node.output()) &&
         (is_plain_float(weights) || (weights.is_constant() && is_4_or_8_bit_quantized(weights))) &&
         (!bias || is_real(bias));
}

ChannelMap::ChannelMap(const Pattern& pattern, size_t channels, Value bias, float sum_scale,
                       float bias_scale)
    : scale(channels, sum_scale),
      shift(channels, 0),
      sources{pattern.head.input(1)},
      key(concat(std::bit_cast<uint32_t>(sum_scale), " ", std::bit_cast<uint32_t>(bias_scale),
                 " ")) {
  const auto of_channel = [](Value constant, size_t channel) {
    return StoredNumbers(constant).real(constant.type().count() == 1 ? 0 : channel);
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
