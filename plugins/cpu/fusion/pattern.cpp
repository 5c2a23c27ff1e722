#include "fusion/pattern.hpp"

#include <algorithm>
#include <bit>

namespace tenon::cpu {
namespace {

bool is_zero(Value value) {
  return value.is_constant() && is_real(value) && StoredNumbers(value).real(0) == 0;
}

// Whether the node multiplies or divides a tensor of rank 2 or more by the scalar at input `index`.
// The answer stays the same when dynamic dimensions become known.
bool scales_by(Node node, size_t index) {
  const Value scalar = node.input(index);
  return (node.is("Mul") || (node.is("Div") && index == 1)) && is_float32(node) &&
         scalar.rank() <= 1 && scalar.type().count() == 1 && node.input(1 - index).rank() >= 2;
}

// Which of the Mul and Div nodes by a scalar that precede an operand to fuse.
enum class Scalars { none, foldable, any };

// Whether the scalar at input `index` is a constant that can be folded into the weights along with
// `factor`. If so, multiplies `factor` by it.
bool folds_with(Node node, size_t index, float& factor) {
  if (!node.input(index).is_constant()) return false;
  const auto scalar = node.input(index).at<float>(0);
  const float product = node.is("Div") ? factor / scalar : factor * scalar;
  // A tiny factor may be what keeps the products from overflowing.
  if (!is_foldable_factor(product) || !is_foldable_factor(1 / product)) return false;
  factor = product;
  return true;
}

// Adds the fusions that only this backend has, and records the results in a Pattern.
class Matcher : public FusionChain {
 public:
  Matcher(Pattern& pattern, const std::function<bool(Node)>& is_available)
      : FusionChain(pattern.nodes, is_available), pattern_(&pattern) {}

  void take_pad() {
    const Node pad = image_pad();
    if (!pad || !same_representation(pad.input(0), pad.output())) return;
    if (pad.input(2) && !is_zero(pad.input(2))) return;
    pattern_->pad = pattern_->nodes.emplace_back(pad);
    pattern_->operands[0].source = pad.input(0);
  }

  void take_views(Operand& operand, Scalars scalars) {
    while (const Node node = fusable_producer(operand.source)) {
      if (node.is("Transpose") && same_representation(node.input(0), node.output())) {
        operand.transposes.insert(operand.transposes.begin(), node);
        operand.source = node.input(0);
      } else if (scalars != Scalars::none && (scales_by(node, 0) || scales_by(node, 1))) {
        const size_t index = scales_by(node, 0) ? 0 : 1;
        const bool is_checked = scalars == Scalars::foldable || node.input(index).is_constant();
        if (is_checked && !folds_with(node, index, operand_factor_)) return;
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
    if (!is_available_float(softmax) || !softmax.is("Softmax") ||
        !std::cmp_equal(softmax.integer("axis") + 1, softmax.output().rank()))
      return false;
    scores.zeroes_nan = !nodes.empty();
    nodes.push_back(softmax);
    Value sums = softmax.input(0);
    if (const Node add = fusable_producer(sums); is_available_float(add) && add.is("Add")) {
      const size_t side = scaled_matmul(add.input(0), nullptr, nullptr) ? 0 : 1;
      sums = add.input(side);
      scores.mask = add.input(1 - side);
      nodes.push_back(add);
    }
    scores.matmul = scaled_matmul(sums, &scores.scalars, &nodes);
    if (!scores.matmul) return false;
    pattern_->nodes.insert(pattern_->nodes.end(), nodes.begin(), nodes.end());
    for (size_t i = 0; i < 2; ++i)
      take_views(scores.operands[i] = {scores.matmul.input(i)}, Scalars::any);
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

  bool take_clip_gradient() {
    const Node next = single_float_consumer();
    if (!next || !next.is("ClipGradient") || next.input(1) != tail() ||
        !pattern_->head.output().type().is_fixed() || !tail().type().is_fixed())
      return false;
    pattern_->mask = next.input(0);
    pattern_->activation = {Unary::clamp, next.real("min"), next.real("max")};
    take(next);
    return true;
  }

  // After an Add that might broadcast, the results would not come pixel by pixel.
  bool take_prelu() {
    const Node next = single_float_consumer();
    if (!next || !next.is("PRelu") || next.input(0) != tail() || !next.input(1).is_constant() ||
        !is_scalar_or_per_channel(next.input(1), tail().dims().back()) ||
        (pattern_->residual &&
         !(pattern_->head.output().type().is_fixed() && tail().type().is_fixed())))
      return false;
    pattern_->activation = {Unary::leaky_relu, next.input(1).at<float>(0)};
    if (next.input(1).type().count() > 1) pattern_->slopes = next.input(1);
    take(next);
    return true;
  }

  void take_activation() {
    if (const Node gate = take_gate()) {
      pattern_->activation = *Activation::of(gate);
      pattern_->activation.function = gate.is("Sigmoid") ? Unary::silu : Unary::hard_swish;
      return;
    }
    const Node next = single_consumer();
    if (!next || next.input(0) != tail() || !same_representation(tail(), next.output())) return;
    const auto activation = Activation::of(next);
    // On quantised results, only a clamp can be fused, by narrowing the saturation range.
    if (!activation || (!is_plain_float(tail()) && activation->function != Unary::clamp)) return;
    pattern_->activation = *activation;
    take(next);
  }

 private:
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
    size_t length = 0;
    for (Node node = fusable_producer(sums); is_available_float(node) && ++length < max_nodes / 2;
         node = fusable_producer(sums)) {
      if (nodes) nodes->push_back(node);
      if (node.is("MatMul"))
        return std::min(node.input(0).rank(), node.input(1).rank()) >= 2 && !constant_weights(node)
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
    if (!next || !next.is(op) || tail().rank() == 0) return {};
    const Value other = other_input(next);
    if (other.rank() > tail().rank() || !is_scalar_or_per_channel(other, tail().dims().back()))
      return {};
    take(next);
    return other;
  }

  Pattern* pattern_;
  float operand_factor_ = 1;
};

}  // namespace

StridedView Operand::view() const {
  StridedView seen = dense_view(source ? source.dims() : DimsView());
  for (const Node transpose : transposes) {
    const DimsView perm = transpose.integers("perm");
    seen = {permuted(seen.dims, perm), permuted(seen.strides, perm)};
  }
  return seen;
}

Pattern::Pattern(Node alone)
    : head(alone),
      operands{{{alone.input(0)}, {alone.input(1)}}},
      output(alone.output()),
      nodes{alone} {}

Pattern Pattern::match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available) {
  Pattern pattern(head);
  Matcher matcher(pattern, is_available);
  if (fusions.scores && matcher.take_scores()) {
    matcher.take_views(pattern.operands[1], Scalars::none);
    return pattern;
  }
  if (const Value weights = constant_weights(head); weights && weights != head.input(1))
    pattern.nodes.push_back(head.input(1).producer());
  if (fusions.pad) matcher.take_pad();
  if (fusions.transposes)
    for (Operand& operand : pattern.operands)
      matcher.take_views(operand, fusions.operand_scalars ? Scalars::foldable : Scalars::none);
  if (fusions.rescale) matcher.take_rescale();
  if (fusions.added_bias) matcher.take_added_bias();
  if (fusions.channel_steps) pattern.channel_steps = matcher.take_channel_steps();
  if (fusions.residual) pattern.residual = matcher.take_addend(fusions.broadcast_residual);
  const bool is_masked = fusions.clip_gradient && matcher.take_clip_gradient();
  if (fusions.activation && !is_masked && !(fusions.prelu && matcher.take_prelu()))
    matcher.take_activation();
  pattern.output = matcher.tail();
  return pattern;
}

std::vector<const Pattern*> Pattern::layers() const {
  std::vector<const Pattern*> all{this};
  for (const Pattern& follower : followers) all.push_back(&follower);
  return all;
}

Value Pattern::dynamic_bias() const {
  return head.input(2) && !head.input(2).is_constant() ? head.input(2) : added_bias;
}

bool Pattern::reads_at_run(Value constant) const {
  if (scores || head.op() == "Attention") return true;
  std::vector<Value> read{input(), gate, last().residual, mask, rescale.factor, rescale.shift};
  if (head.input(1) && (!constant_weights(head) || has_dynamic_weights(head)))
    read.push_back(operands[1].source);
  read.insert(read.end(), joined.begin(), joined.end());
  // The zero points of MatMulInteger and ConvInteger.
  if (head.op().ends_with("Integer")) read.insert(read.end(), {head.input(2), head.input(3)});
  // sequence_lens, initial_h, initial_c and the peepholes.
  if (head.is("LSTM") || head.is("GRU") || head.is("RNN"))
    read.insert(read.end(), {head.input(4), head.input(5), head.input(6), head.input(7)});
  for (const Operand& operand : operands)
    for (const Operand::Scalar& scalar : operand.scalars) read.push_back(scalar.value);
  return std::ranges::count(read, constant) > 0;
}

Value constant_weights(Node layer) {
  const Value weights = layer.input(1);
  if (!weights || weights.is_constant()) return weights;
  const Node cast = weights.producer();
  if (!cast || !cast.is("Cast") || weights.consumers().size() != 1 || weights.is_graph_output() ||
      !(layer.is("ConvChannelsLast") || layer.is("Gemm") || layer.is("MatMul")) ||
      !is_float32(layer) || (layer.input(2) && !layer.input(2).is_constant()))
    return {};
  const Value stored = cast.input(0);
  const bool is_half = stored.element() == TENON_FLOAT16 || stored.element() == TENON_BFLOAT16;
  return is_half && stored.is_constant() && stored.type().count() > 0 ? stored : Value();
}

bool has_dynamic_weights(Node matmul) {
  const auto is_dynamic = [](Value value) { return value && !value.is_constant(); };
  return is_float32(matmul) &&
         ((matmul.input(1) && !constant_weights(matmul)) || is_dynamic(matmul.input(2)));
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
      sources{constant_weights(pattern.head)},
      key(concat(std::bit_cast<uint32_t>(sum_scale), " ", std::bit_cast<uint32_t>(bias_scale),
                 " ")) {
  if (bias) {
    const StoredNumbers biases(bias);
    for (size_t c = 0; c < channels; ++c)
      shift[c] = bias_scale * biases.real(bias.type().count() == 1 ? 0 : c);
    sources.push_back(bias);
    key += 'b';
  }
  for (const ChannelStep& step : pattern.channel_steps) {
    for (size_t c = 0; c < channels; ++c) step.fold(c, scale[c], shift[c]);
    sources.push_back(step.constant);
    key += step.multiplies ? '*' : '+';
  }
}

}  // namespace tenon::cpu
