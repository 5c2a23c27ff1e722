#include "passes/operator_fusion.hpp"

#include <algorithm>
#include <numbers>
#include <set>

#include "build_options.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/polynomial.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

// Each public function matches a pattern that ends at the node `last`, and returns the fused node.
// Only that node's first input may be computed by other nodes. The `is_kept` test that a matcher
// starts with leaves it out of small builds.
class FusionMatcher {
 public:
  explicit FusionMatcher(const Graph& graph) : graph_(&graph) {}

  // x (1 + Erf(x / sqrt 2)) / 2, or x (1 + Tanh(sqrt(2 / pi) (x + 0.044715 x^3))) / 2.
  std::optional<Node> gelu(const Node& last) const {
    if constexpr (!is_kept("Gelu")) return std::nullopt;
    if (last.op != Operator::onnx("Mul") || !is_float(last.outputs[0])) return std::nullopt;
    constexpr double slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    const std::vector<ValueId> sources = sources_of(last.outputs[0], 3);
    for (const ValueId curve : sources) {
      const Node* erf = made_by(curve, "Erf");
      const Node* function = erf ? erf : made_by(curve, "Tanh");
      if (!function) continue;
      const Polynomial argument = erf ? Polynomial{{{1, 0}, 1 / std::numbers::sqrt2}}
                                      : Polynomial{{{1, 0}, slope}, {{3, 0}, slope * 0.044715}};
      for (const ValueId x : sources)
        if (type(x) == type(last.outputs[0]) &&
            is_polynomial(*graph_, function->inputs[0], x, {}, argument) &&
            is_polynomial(*graph_, last.outputs[0], x, curve, {{{1, 0}, 0.5}, {{1, 1}, 0.5}}))
          return Node{Operator::onnx("Gelu"),
                      {x},
                      {{"approximate", erf ? "none" : "tanh"}},
                      last.name,
                      last.outputs};
    }
    return std::nullopt;
  }

  // x Clip(x + 3, 0, 6) / 6.
  std::optional<Node> hard_swish(const Node& last) const {
    if constexpr (!is_kept("HardSwish")) return std::nullopt;
    const ValueId y = last.outputs[0];
    if (!made_by(y, "Mul") && !made_by(y, "Div")) return std::nullopt;
    for (const ValueId gate : sources_of(y, 2)) {
      const Node* clip = made_by(gate, "Clip");
      const Node* sum = clip ? made_by(clip->inputs[0], "Add") : nullptr;
      if (!sum || clip->inputs.size() < 3 || !is_number(clip->inputs[1], 0) ||
          !is_number(clip->inputs[2], 6))
        continue;
      const size_t side = is_number(sum->inputs[0], 3) ? 1 : 0;
      const ValueId x = sum->inputs[side];
      if (is_number(sum->inputs[1 - side], 3) && type(x) == type(y) &&
          is_polynomial(*graph_, y, x, gate, {{{1, 1}, 1.0 / 6}}))
        return Node{Operator::onnx("HardSwish"), {x}, {}, last.name, last.outputs};
    }
    return std::nullopt;
  }

  // x Tanh(Softplus(x)).
  std::optional<Node> mish(const Node& last) const {
    if constexpr (!is_kept("Mish")) return std::nullopt;
    if (!made_by(last.outputs[0], "Mul")) return std::nullopt;
    for (const size_t side : {0, 1}) {
      const Node* tanh = made_by(last.inputs[side], "Tanh");
      const Node* softplus = tanh ? made_by(tanh->inputs[0], "Softplus") : nullptr;
      if (const ValueId x = last.inputs[1 - side];
          softplus && softplus->inputs[0] == x && is_float(x))
        return Node{Operator::onnx("Mish"), {x}, {}, last.name, last.outputs};
    }
    return std::nullopt;
  }

  // x / sqrt(mean(x^2) + epsilon) * scale along the last axis, also as a product with 1 / sqrt.
  std::optional<Node> rms_normalization(const Node& last) const {
    if constexpr (!is_kept("RMSNormalization")) return std::nullopt;
    if (!made_by(last.outputs[0], "Mul")) return std::nullopt;
    const auto [standard, scale] = constant_last(last);
    const auto [x, deviation] = quotient_in(standard);
    const auto epsilon = x ? epsilon_in(deviation, x) : std::nullopt;
    if (!epsilon || !is_float(x) || type(x) != type(last.outputs[0]) || !is_row_parameter(scale, x))
      return std::nullopt;
    return Node{Operator::onnx("RMSNormalization"),
                {x, scale},
                {{"epsilon", *epsilon}},
                last.name,
                last.outputs};
  }

  // d / sqrt(mean(d^2) + epsilon) * scale + bias, where d = x - mean(x) along the last axis.
  std::optional<Node> layer_normalization(const Node& last) const {
    if constexpr (!is_kept("LayerNormalization")) return std::nullopt;
    if (last.op != Operator::onnx("Add") || !is_float(last.outputs[0])) return std::nullopt;
    const auto [scaled, bias] = constant_last(last);
    const Node* scaling = made_by(scaled, "Mul");
    if (!scaling) return std::nullopt;
    const auto [standard, scale] = constant_last(*scaling);
    const Node* division = made_by(standard, "Div");
    const Node* centring = division ? made_by(division->inputs[0], "Sub") : nullptr;
    if (!centring) return std::nullopt;
    const ValueId x = centring->inputs[0];
    const auto epsilon = epsilon_in(division->inputs[1], division->inputs[0]);
    if (!epsilon || averaged_in(centring->inputs[1]) != x || type(x) != type(last.outputs[0]))
      return std::nullopt;
    if (!is_row_parameter(scale, x) || !is_row_parameter(bias, x)) return std::nullopt;
    return Node{Operator::onnx("LayerNormalization"),
                {x, scale, bias},
                {{"epsilon", *epsilon}},
                last.name,
                last.outputs};
  }

 private:
  const TensorType& type(ValueId id) const { return graph_->values[id].type; }
  bool is_float(ValueId id) const { return type(id).element == TENON_FLOAT32 && type(id).has_rank; }

  const Node* made_by(ValueId id, std::string_view op) const {
    const NodeId producer = id ? graph_->values[id].producer : NodeId();
    const bool matches =
        producer && is_float(id) && graph_->nodes[producer].op == Operator::onnx(op);
    return matches ? &graph_->nodes[producer] : nullptr;
  }

  bool is_number(ValueId id, float number) const { return id && scalar_of(*graph_, id) == number; }

  bool is_row_parameter(ValueId id, ValueId x) const {
    const TensorType row{TENON_FLOAT32, {type(x).dims.back()}};
    return row.is_fixed() && type(id) == row;
  }

  // The dividend and the divisor of a / b, or of a * (1 / b). Invalid if it is neither.
  std::pair<ValueId, ValueId> quotient_in(ValueId id) const {
    if (const Node* division = made_by(id, "Div"))
      return {division->inputs[0], division->inputs[1]};
    const Node* product = made_by(id, "Mul");
    if (!product) return {};
    if (const Node* inverse = made_by(product->inputs[1], "Reciprocal"))
      return {product->inputs[0], inverse->inputs[0]};
    const Node* inverse = made_by(product->inputs[1], "Div");
    if (!inverse || !is_number(inverse->inputs[0], 1)) return {};
    return {product->inputs[0], inverse->inputs[1]};
  }

  // `id`, and the values that it is computed from by up to `depth` levels of Add, Mul and Div.
  std::vector<ValueId> sources_of(ValueId id, int depth) const {
    std::vector<ValueId> sources{id};
    const Node* node = made_by(id, "Mul") ? made_by(id, "Mul") : made_by(id, "Add");
    if (!node) node = made_by(id, "Div");
    if (node && depth > 0)
      for (const ValueId input : node->inputs)
        std::ranges::copy(sources_of(input, depth - 1), std::back_inserter(sources));
    return sources;
  }

  // The two inputs of a binary node, with the parameter second. A parameter is a constant or, in
  // training, a graph input.
  std::pair<ValueId, ValueId> constant_last(const Node& node) const {
    const Value& first = graph_->values[node.inputs[0]];
    const size_t other = first.data || !first.producer ? 1 : 0;
    return {node.inputs[other], node.inputs[1 - other]};
  }

  // If `mean` is a ReduceMean over the last axis with keepdims, returns its input.
  ValueId averaged_in(ValueId mean) const {
    const Node* node = made_by(mean, "ReduceMean");
    const Dims* axes = node ? node->canonical<Dims>("axes") : nullptr;
    const bool matches = axes && *axes == Dims{std::ssize(type(mean).dims) - 1} &&
                         type(mean).rank() == type(node->inputs[0]).rank();
    return matches ? node->inputs[0] : ValueId();
  }

  std::optional<float> epsilon_in(ValueId deviation, ValueId centred) const {
    const Node* root = made_by(deviation, "Sqrt");
    const Node* sum = root ? made_by(root->inputs[0], "Add") : nullptr;
    if (!sum) return std::nullopt;
    const auto [variance, epsilon] = constant_last(*sum);
    const ValueId squares = averaged_in(variance);
    if (!squares || !is_polynomial(*graph_, squares, centred, {}, {{{2, 0}, 1}}))
      return std::nullopt;
    return scalar_of(*graph_, epsilon);
  }

  const Graph* graph_;
};

// Whether `may_merge` accepts every node between `source` and `last`.
bool may_merge_all(const Graph& graph, ValueId source, NodeId last, const MergeTest& may_merge) {
  std::set<NodeId> pending{last};
  while (!pending.empty()) {
    const NodeId part = pending.extract(std::prev(pending.end())).value();
    if (!may_merge(part, last)) return false;
    for (const ValueId input : graph.nodes[part].inputs)
      if (input && input != source && graph.values[input].producer)
        pending.insert(graph.values[input].producer);
  }
  return true;
}

}  // namespace

Result<std::optional<Graph>> fuse_operators(const Graph& graph, const MergeTest& may_merge) {
  const FusionMatcher matcher(graph);
  std::map<NodeId, Node> found;
  for (const NodeId id : graph.nodes.ids())
    for (const auto match :
         {&FusionMatcher::gelu, &FusionMatcher::hard_swish, &FusionMatcher::mish,
          &FusionMatcher::rms_normalization, &FusionMatcher::layer_normalization})
      if (auto node = (matcher.*match)(graph.nodes[id]);
          node && (!may_merge || may_merge_all(graph, node->inputs[0], id, may_merge)))
        found[id] = std::move(*node);
  if (found.empty()) return std::nullopt;
  Rewriter rewriter(graph);
  for (const NodeId id : graph.nodes.ids()) {
    rewriter.builder().derive_from(graph.nodes[id]);
    TRY(rewriter.keep(found.contains(id) ? found[id] : graph.nodes[id]));
  }
  return std::move(rewriter).finish().and_then(remove_dead_nodes);
}

bool is_fusion_target(const Operator& op) {
  constexpr std::array<std::string_view, 8> targets{
      "Gelu",      "HardSwish",       "Mish",  "RMSNormalization", "LayerNormalization",
      "Attention", "RotaryEmbedding", "SwiGLU"};
  return std::ranges::count(targets, op.name) > 0 && op.domain.empty();
}

}  // namespace tenon::core
