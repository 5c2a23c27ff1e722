#include "passes/attention_pattern.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/catalog.hpp"
#include "passes/matching.hpp"

namespace tenon::core {
namespace {

constexpr int longest_chain = 12;

class AttentionMatcher {
 public:
  AttentionMatcher(const Graph& graph, const NumberReader& number)
      : graph_(&graph), number_(&number) {}

  bool match(const Node& last) {
    if (!is_onnx(last, "MatMul") || !has_matrices(last)) return false;
    found.values = last.inputs[1];
    ValueId weights = unwrapped(last.inputs[0]);
    if (const ValueId guarded = before_nan_guard(weights)) {
      found.clears_empty_rows = true;
      weights = unwrapped(guarded);
    }
    const Node* softmax = producer_of(*graph_, weights, "Softmax");
    const int64_t* axis = softmax ? softmax->canonical<int64_t>("axis") : nullptr;
    return axis && *axis + 1 == std::ssize(dims(weights)) &&
           match_scores(softmax->inputs[0], longest_chain);
  }

  AttentionPattern found;

 private:
  const Dims& dims(ValueId value) const { return graph_->values[value].type.dims; }

  bool has_matrices(const Node& node) const {
    const auto is_batch = [this](ValueId id) {
      const TensorType& type = graph_->values[id].type;
      return type.is_fixed() && type.rank() >= 3 && elements::floats.contains(type.element);
    };
    return is_batch(node.inputs[0]) && is_batch(node.outputs[0]) &&
           (!is_onnx(node, "MatMul") || is_batch(node.inputs[1]));
  }

  // Skips Casts, and views that only regroup the batch and the heads.
  ValueId unwrapped(ValueId value) {
    while (const Node* node = producer_of(*graph_, value)) {
      const bool is_view = kind_of(node->op) == OpKind::view;
      if ((!is_view && !is_copy_or_cast(*graph_, *node)) || !has_matrices(*node) ||
          !std::ranges::equal(DimsView(dims(value)).last(2),
                              DimsView(dims(node->inputs[0])).last(2)))
        break;
      found.is_plain = false;
      value = node->inputs[0];
    }
    return value;
  }

  // The x of Where(IsNaN(x), 0, x).
  ValueId before_nan_guard(ValueId value) const {
    const Node* choice = producer_of(*graph_, value, "Where");
    const Node* test = choice ? producer_of(*graph_, choice->inputs[0], "IsNaN") : nullptr;
    const bool matches =
        test && test->inputs[0] == choice->inputs[2] && (*number_)(choice->inputs[1]) == 0;
    return matches ? test->inputs[0] : ValueId();
  }

  // Skips products and quotients with positive numbers, which go into the scale.
  ValueId unscaled(ValueId value) {
    while (const Node* node = producer_of(*graph_, value = unwrapped(value))) {
      const bool divides = is_onnx(*node, "Div");
      if (!divides && !is_onnx(*node, "Mul")) break;
      const size_t side = !divides && dims(node->inputs[0]) != dims(value) ? 1 : 0;
      const float factor = (*number_)(node->inputs[1 - side]).value_or(0);
      if (!std::isnormal(factor) || factor < 0 || dims(node->inputs[side]) != dims(value)) break;
      found.scale = divides ? found.scale / factor : found.scale * factor;
      value = node->inputs[side];
    }
    return value;
  }

  bool hides(ValueId filler) const {
    return (*number_)(filler).value_or(0) * found.scale <= hidden_score;
  }

  bool match_scores(ValueId scores, int depth) {
    scores = unscaled(scores);
    const Node* node = producer_of(*graph_, scores);
    if (!node || depth == 0) return false;
    if (is_onnx(*node, "MatMul") && has_matrices(*node)) {
      found.query = unscaled(node->inputs[0]);
      found.transposed_keys = unscaled(node->inputs[1]);
      if (found.softcap > 0) found.scale *= found.softcap;
      return true;
    }
    if (found.softcap > 0) return false;
    if (!is_onnx(*node, "Tanh")) return match_masking(*node, depth - 1);
    found.softcap = std::exchange(found.scale, 1);
    return match_scores(node->inputs[0], depth - 1);
  }

  bool match_masking(const Node& node, int depth) {
    using enum AttentionMask::Kind;
    const auto continues_at = [&](size_t port, std::optional<AttentionMask> mask) {
      if (dims(node.inputs[port]) != dims(node.outputs[0])) return false;
      AttentionPattern before = found;
      found.is_plain = found.is_plain && mask;
      if (mask) found.masks.push_back({mask->value, mask->kind, found.scale});
      if (match_scores(node.inputs[port], depth)) return true;
      found = std::move(before);
      return false;
    };
    if (is_onnx(node, "Add"))
      return continues_at(0, {{node.inputs[1], added}}) ||
             continues_at(1, {{node.inputs[0], added}});
    if (is_onnx(node, "Where"))
      return (hides(node.inputs[2]) && continues_at(1, {{node.inputs[0], keeps_if_true}})) ||
             (hides(node.inputs[1]) && continues_at(2, {{node.inputs[0], hides_if_true}}));
    return is_onnx(node, "Max") && node.inputs.size() == 2 && hides(node.inputs[1]) &&
           continues_at(0, std::nullopt);
  }

  const Graph* graph_;
  const NumberReader* number_;
};

// One loop of a row-major walk over a rearranged tensor: along an axis of its source, or a repeat.
struct Loop {
  static constexpr int repeat = -1;

  int axis;
  int64_t count;
};
using Loops = std::vector<Loop>;

bool only_rearranges(const Graph& graph, const Node& node) {
  const TensorType& result = graph.values[node.outputs[0]].type;
  if (node.inputs.empty() || !node.inputs[0] || !result.is_fixed() ||
      !graph.values[node.inputs[0]].type.is_fixed() || element_count(result.dims) == 0 ||
      !elements::floats.contains(result.element))
    return false;
  if (const Dims* steps = is_onnx(node, "Slice") ? node.canonical<Dims>("steps") : nullptr)
    return graph.values[node.inputs[0]].type == result && std::ranges::min(*steps) > 0;
  return kind_of(node.op) == OpKind::view || is_copy_or_cast(graph, node) ||
         is_one_of(node, {"Transpose", "Expand", "Tile"});
}

// The loops over the result of such a node. Nullopt if it cuts one of them in two.
std::optional<Loops> loops_after(const Graph& graph, const Node& node, Loops loops) {
  if (!is_one_of(node, {"Transpose", "Expand", "Tile"})) return loops;
  const Dims& to = graph.values[node.outputs[0]].type.dims;
  Dims from = graph.values[node.inputs[0]].type.dims;
  from.insert(from.begin(), to.size() - from.size(), 1);
  std::vector<Loops> by_axis(from.size());
  auto next = loops.begin();
  for (size_t axis = 0; axis < from.size(); ++axis) {
    int64_t count = 1;
    while (count < from[axis]) count *= by_axis[axis].emplace_back(*next++).count;
    if (count != from[axis]) return std::nullopt;
  }
  const Dims* perm = node.canonical<Dims>("perm");
  loops.clear();
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (!perm && to[axis] != from[axis]) loops.push_back({Loop::repeat, to[axis] / from[axis]});
    std::ranges::copy(by_axis[perm ? (*perm)[axis] : axis], std::back_inserter(loops));
  }
  return loops;
}

// `chain` leads from `source` to the operand, and lists its last node first.
bool repeats_heads(const Graph& graph, ValueId source, std::span<const Node* const> chain,
                   HeadOrder order) {
  const Dims& dims = graph.values[source].type.dims;
  if (dims.size() != 4) return false;
  std::optional<Loops> loops = Loops();
  for (int axis = 0; axis < 4; ++axis)
    if (dims[axis] != 1) loops->push_back({axis, dims[axis]});
  for (size_t i = chain.size(); loops && i-- > 0;) loops = loops_after(graph, *chain[i], *loops);
  if (!loops) return false;

  constexpr int repeat = Loop::repeat;
  constexpr std::array<std::array<int, 5>, 3> axis_orders{
      {{0, 1, repeat, 2, 3}, {0, 1, repeat, 3, 2}, {0, 2, 1, repeat, 3}}};
  const auto& axes = axis_orders.at(static_cast<size_t>(order));
  const auto place = [&](const Loop& loop) { return std::ranges::find(axes, loop.axis); };
  const Dims& operand = chain.empty() ? dims : graph.values[chain[0]->outputs[0]].type.dims;
  if (operand.size() < 3 || !std::ranges::is_sorted(*loops, {}, place)) return false;
  if (order == HeadOrder::flat) return operand[0] == dims[0] && operand[1] == dims[2];
  const size_t length_axis = operand.size() - (order == HeadOrder::plain ? 2 : 1);
  const size_t size_axis = operand.size() - (order == HeadOrder::plain ? 1 : 2);
  return operand[length_axis] == dims[2] && operand[size_axis] == dims[3] &&
         (operand.size() == 4 ? operand[0] : 1) == dims[0];
}

}  // namespace

std::optional<AttentionPattern> match_attention(const Graph& graph, const Node& last,
                                                const NumberReader& number) {
  AttentionMatcher matcher(graph, number);
  return matcher.match(last) ? std::optional(std::move(matcher.found)) : std::nullopt;
}

ValueId unrepeated_heads(const Graph& graph, ValueId operand, HeadOrder order) {
  std::vector<const Node*> chain;
  ValueId earliest;
  for (ValueId source = operand; chain.size() < longest_chain; source = chain.back()->inputs[0]) {
    if (repeats_heads(graph, source, chain, order)) earliest = source;
    const Node* node = producer_of(graph, source);
    if (!node || node->outputs[0] != source || !only_rearranges(graph, *node)) break;
    chain.push_back(node);
  }
  return earliest;
}

}  // namespace tenon::core
