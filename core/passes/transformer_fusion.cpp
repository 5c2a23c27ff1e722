#include "passes/transformer_fusion.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ops/catalog.hpp"
#include "passes/attention_pattern.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/matching.hpp"
#include "passes/polynomial.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

// Each public function matches a pattern that ends at the node `last`, and returns the fused node.
class TransformerMatcher {
 public:
  explicit TransformerMatcher(const Graph& graph) : graph_(&graph) {}

  // Attention's keys are still transposed if the node has the attribute "perm".
  std::optional<Node> attention(const Node& last) {
    if constexpr (!is_kept("Attention")) return std::nullopt;
    const auto found =
        match_attention(*graph_, last, [this](ValueId id) { return scalar_of(*graph_, id); });
    if (!found || !found->is_plain || found->masks.size() > 1) return std::nullopt;
    Node node{Operator::onnx("Attention"),
              {found->query, found->transposed_keys, found->values},
              {{"scale", found->scale}, {"softcap", found->softcap}}};
    const Dims& query = type(found->query).dims;
    for (const ValueId operand : node.inputs)
      if (const Dims& dims = type(operand).dims;
          dims.size() != 4 || !is_float(operand) || dims[0] != query[0] || dims[1] != query[1])
        return std::nullopt;
    for (const auto& [mask, kind, factor] : found->masks) {
      if (kind != AttentionMask::Kind::added || factor != 1 || !is_float(mask) ||
          type(mask).dims.empty() || type(mask).dims.back() != type(found->values).dims[2])
        return std::nullopt;
      node.inputs.push_back(mask);
      // Only the recent version says that the mask comes after the softcap.
      if (found->softcap > 0) node.op.version = recent_onnx_version;
    }
    const ValueId keys = unrepeated_heads(*graph_, node.inputs[1], HeadOrder::transposed);
    const ValueId values = unrepeated_heads(*graph_, node.inputs[2], HeadOrder::plain);
    if (keys && is_float(keys) && is_float(values) && type(keys).dims[1] == type(values).dims[1]) {
      node.inputs[1] = keys;
      node.inputs[2] = values;
    } else {
      set_attribute(node.attributes, "perm", Dims{0, 1, 3, 2});
    }
    return node;
  }

  // x cos + Concat(-x[half:], x[:half]) sin. The node's tables still have both of their halves.
  std::optional<Node> rotary_embedding(const Node& last) {
    if constexpr (!is_kept("RotaryEmbedding") || !is_kept("Slice")) return std::nullopt;
    if (!is_onnx(last, "Add") || !is_float(last.outputs[0])) return std::nullopt;
    for (const size_t side : {0, 1}) {
      const Node* straight = producer_of(*graph_, last.inputs[side], "Mul");
      const Node* crossed = producer_of(*graph_, last.inputs[1 - side], "Mul");
      if (!straight || !crossed) continue;
      const size_t turned = before_rotation(crossed->inputs[0]) ? 0 : 1;
      const ValueId x = before_rotation(crossed->inputs[turned]);
      if (std::ranges::count(straight->inputs, x) != 1) continue;
      const ValueId cos = straight->inputs[straight->inputs[0] == x ? 1 : 0];
      const ValueId sin = crossed->inputs[1 - turned];
      if (type(x) == type(last.outputs[0]) && type(cos) == type(sin) && is_table_for(cos, x) &&
          is_table_for(sin, x))
        return Node{Operator::onnx("RotaryEmbedding"), {x, cos, sin}};
    }
    return std::nullopt;
  }

  // Swish(gate) up, where the two are projections of one value.
  std::optional<Node> swiglu(const Node& last) {
    if constexpr (!is_kept("SwiGLU")) return std::nullopt;
    if (!is_onnx(last, "Mul") || !is_float(last.outputs[0])) return std::nullopt;
    for (const size_t side : {0, 1}) {
      const ValueId up = last.inputs[1 - side];
      const ValueId gate = before_swish(last.inputs[side]);
      const Node* gating = producer_of(*graph_, gate);
      const Node* lifting = producer_of(*graph_, up);
      if (gating && lifting && type(gate) == type(up) && gating->op == lifting->op &&
          is_one_of(*gating, {"MatMul", "MatMulNBits", "Gemm", "Split"}) &&
          gating->inputs[0] == lifting->inputs[0] && type(up).rank() > 0 &&
          type(up).dims.back() != open_dim)
        return Node{recent_operator("SwiGLU"), {gate, up}};
    }
    return std::nullopt;
  }

 private:
  const TensorType& type(ValueId id) const { return graph_->values[id].type; }
  bool is_float(ValueId id) const { return type(id).element == TENON_FLOAT32 && type(id).has_rank; }

  ValueId before_swish(ValueId value) const {
    if (const Node* swish = producer_of(*graph_, value, "Swish"))
      return NodeReader(*graph_, *swish).attribute<float>("alpha") == 1 ? swish->inputs[0]
                                                                        : ValueId();
    const Node* product = producer_of(*graph_, value, "Mul");
    for (size_t side = 0; product && side < 2; ++side)
      if (const Node* sigmoid = producer_of(*graph_, product->inputs[side], "Sigmoid");
          sigmoid && sigmoid->inputs[0] == product->inputs[1 - side])
        return sigmoid->inputs[0];
    return {};
  }

  bool works_on_last_axis(const Node& node) const {
    const auto* axis = node.canonical<int64_t>("axis");
    return axis && *axis + 1 == std::ssize(type(node.outputs[0]).dims);
  }

  // The x of which this is the first or second half along the last of four axes.
  ValueId whole_of(ValueId half, size_t which) const {
    const Node* node = producer_of(*graph_, half);
    if (!node || type(half).rank() != 4 || type(half).dims[3] < 1) return {};
    const int64_t size = type(half).dims[3];
    TensorType doubled = type(half);
    doubled.dims[3] *= 2;
    if (!node->input(0) || type(node->inputs[0]) != doubled) return {};
    const Dims* starts = is_onnx(*node, "Slice") ? node->canonical<Dims>("starts") : nullptr;
    const bool matches = starts ? *starts == Dims{0, 0, 0, which == 0 ? 0 : size} &&
                                      *node->canonical<Dims>("steps") == Dims(4, 1)
                                : is_onnx(*node, "Split") && node->outputs.size() == 2 &&
                                      node->outputs[which] == half && works_on_last_axis(*node);
    return matches ? node->inputs[0] : ValueId();
  }

  // The x of Concat(-x[half:], x[:half]).
  ValueId before_rotation(ValueId value) const {
    const Node* join = producer_of(*graph_, value, "Concat");
    if (!join || join->inputs.size() != 2 || !works_on_last_axis(*join)) return {};
    const Node* negation = producer_of(*graph_, join->inputs[0], "Neg");
    const ValueId x = whole_of(join->inputs[1], 0);
    return negation && whole_of(negation->inputs[0], 1) == x ? x : ValueId();
  }

  // Whether the table has the same angles for each head, and for both halves of a head.
  bool is_table_for(ValueId table, ValueId x) {
    const Dims& dims = type(table).dims;
    return is_float(table) && dims.size() >= 2 && dims.back() == type(x).dims[3] &&
           (dims.size() == 2 || dims[dims.size() - 3] == 1) && has_equal_halves(table);
  }

  bool has_equal_halves(ValueId value) {
    while (const Node* node = producer_of(*graph_, value)) {
      if (is_onnx(*node, "Concat") && node->inputs.size() == 2)
        return node->inputs[0] == node->inputs[1] && works_on_last_axis(*node);
      if (!treats_halves_alike(*node)) return false;
      value = node->inputs[0];
    }
    const auto [known, is_new] = constant_tables_.emplace(value, false);
    const Value& table = graph_->values[value];
    if (!is_new || !table.data || table.type.quantization) return known->second;
    const size_t half = byte_size(table.type.element, Dims{table.type.dims.back() / 2});
    for (Bytes rest = table.data->bytes; !rest.empty(); rest = rest.subspan(2 * half))
      if (!std::ranges::equal(rest.first(half), rest.subspan(half, half))) return false;
    return known->second = true;
  }

  bool treats_halves_alike(const Node& node) const {
    const TensorType& result = type(node.outputs[0]);
    if (!node.input(0) || !elements::floats.contains(type(node.inputs[0]).element) ||
        type(node.inputs[0]).dims.empty() || type(node.inputs[0]).dims.back() != result.dims.back())
      return false;
    if (is_onnx(node, "Gather"))
      return *node.canonical<int64_t>("axis") + 1 < std::ssize(type(node.inputs[0]).dims);
    if (is_onnx(node, "Mul")) return element_count(type(node.inputs[1]).dims) == 1;
    return kind_of(node.op) == OpKind::view || is_one_of(node, {"Cos", "Sin", "Cast"});
  }

  const Graph* graph_;
  std::map<ValueId, bool> constant_tables_;
};

// Whether the nodes from the fused node's inputs to `last` may all go, with nothing else needing
// their results.
bool may_replace(const Graph& graph, const Uses& uses, const Node& fused, NodeId last,
                 const MergeTest& may_merge) {
  std::set<NodeId> parts{last};
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    const NodeId id = *part;
    if (!may_merge(id, last)) return false;
    const auto is_part = [&parts](NodeId reader) { return parts.contains(reader); };
    for (const ValueId output : graph.nodes[id].outputs)
      if (id != last && output &&
          (uses.is_output[output] || !std::ranges::all_of(uses.consumers[output], is_part)))
        return false;
    for (const ValueId input : graph.nodes[id].inputs)
      if (producer_of(graph, input) && std::ranges::count(fused.inputs, input) == 0)
        parts.insert(graph.values[input].producer);
  }
  return true;
}

// Adds the fused nodes, and those that bring their operands into the right form.
class TransformerEmitter {
 public:
  explicit TransformerEmitter(const Graph& graph) : old_(&graph), rewriter_(graph) {}

  Result<Graph> run(const std::map<NodeId, Node>& fused) && {
    for (const NodeId id : old_->nodes.ids()) {
      const auto found = fused.find(id);
      TRY(found == fused.end() ? rewriter_.keep(old_->nodes[id])
                               : replace(old_->nodes[id], found->second));
    }
    return std::move(rewriter_).finish().and_then(remove_dead_nodes);
  }

 private:
  Result<> replace(const Node& last, const Node& fused) {
    rewriter_.builder().derive_from(last);
    DecompositionBuilder nodes(rewriter_.builder(), last);
    Node node = rewriter_.with_mapped_inputs(fused);
    if (is_onnx(node, "RotaryEmbedding"))
      for (const size_t port : {1, 2}) node.inputs[port] = half_table(nodes, fused.inputs[port]);
    if (find_attribute(node.attributes, "perm")) {
      node.inputs[1] = nodes.apply("Transpose", {node.inputs[1]}, {node.attributes.back()});
      node.attributes.pop_back();
    }
    TRY(nodes.finish({}));
    node.name = last.name;
    node.outputs = last.outputs;
    TRY_ASSIGN(const auto outputs, rewriter_.emit(std::move(node)));
    rewriter_.replace(last.outputs[0], outputs[0]);
    return {};
  }

  // The table as [batch, tokens, size / 2]. Layers share it, though each may add its own axis.
  ValueId half_table(DecompositionBuilder& nodes, ValueId old) {
    const Dims& dims = old_->values[old].type.dims;
    if (const Node* adding = producer_of(*old_, old, "Unsqueeze");
        adding && dims.size() == 4 && NodeReader(*old_, *adding).integers(1) == Dims{1})
      old = adding->inputs[0];
    ValueId& half = half_tables_[old];
    if (half) return half;
    half = nodes.apply("Slice", {rewriter_.mapped(old), nodes.list({0}),
                                 nodes.list({dims.back() / 2}), nodes.list({-1})});
    const size_t rank = old_->values[old].type.rank();
    if (rank != 3)
      half =
          nodes.apply(rank == 4 ? "Squeeze" : "Unsqueeze", {half, nodes.list({rank == 4 ? 1 : 0})});
    return half;
  }

  const Graph* old_;
  Rewriter rewriter_;
  std::map<ValueId, ValueId> half_tables_;
};

}  // namespace

Result<std::optional<Graph>> fuse_transformer_operators(const Graph& graph,
                                                        const MergeTest& may_merge) {
  if constexpr (!is_kept("Attention") && !is_kept("RotaryEmbedding") && !is_kept("SwiGLU"))
    return std::nullopt;
  TransformerMatcher matcher(graph);
  std::optional<Uses> uses;
  std::map<NodeId, Node> fused;
  for (const NodeId id : graph.nodes.ids()) {
    for (const auto match : {&TransformerMatcher::attention, &TransformerMatcher::rotary_embedding,
                             &TransformerMatcher::swiglu}) {
      auto node = (matcher.*match)(graph.nodes[id]);
      if (node && !uses) uses.emplace(graph);
      if (node && may_replace(graph, *uses, *node, id, may_merge)) fused[id] = std::move(*node);
    }
  }
  if (fused.empty()) return std::nullopt;
  return TransformerEmitter(graph).run(fused);
}

}  // namespace tenon::core
