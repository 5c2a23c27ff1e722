#include "passes/layout.hpp"

#include <map>
#include <numeric>

#include "ops/catalog.hpp"
#include "passes/axis_rules.hpp"
#include "passes/quantized_types.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

constexpr std::string_view last_suffix = "ChannelsLast";

// The operator's variant for `order`. Null if it has none, or already uses that order.
const OpSchema* variant_for_order(const Node& node, tenon_channel_order order) {
  const std::string& name = node.op.name;
  if (!find_schema(node.op)) return nullptr;
  if (order == TENON_CHANNELS_LAST)
    return find_schema(Operator::tenon(name + std::string(last_suffix)));
  if (order == TENON_CHANNELS_FIRST && name.ends_with(last_suffix))
    return find_schema(Operator::onnx(name.substr(0, name.size() - last_suffix.size())));
  return nullptr;
}

// The permutation from NCHW to NHWC, for any rank.
Permutation channels_to_last(size_t rank) {
  Permutation perm = identity_permutation(rank);
  std::rotate(perm.begin() + 1, perm.begin() + 2, perm.end());
  return perm;
}

// Transposes are lazy. Each old value is recorded as a pending permutation of a new value, and a
// Transpose node is added only when a consumer needs an order that does not exist yet.
class LayoutPass {
 public:
  explicit LayoutPass(const Graph& graph)
      : old_(&graph), uses_(graph), rewriter_(graph), pending_(graph.values.size()) {}

  Result<Graph> run(const ChannelOrders& orders) && {
    for (const NodeId id : old_->nodes.ids()) {
      const Node& node = old_->nodes[id];
      const std::optional<tenon_channel_order>& order = orders[id];
      builder().derive_from(node);
      TRY(order ? visit(node, *order) : keep(node));
    }
    for (const GraphOutput& output : old_->outputs) TRY(apply_pending(output.value));
    return std::move(rewriter_).finish();
  }

 private:
  // Stands for Transpose(base, perm).
  struct Permuted {
    ValueId base;
    Permutation perm;
    std::shared_ptr<const Origin>
        origin;  // For the Transpose node. If null, it gets the consumer's.
  };

  Result<> visit(const Node& node, tenon_channel_order order) {
    if (can_permute(node)) {
      if (node.op == Operator::onnx("Transpose") &&
          are_stored_alike(type(node.inputs[0]), type(node.outputs[0]))) {
        pending_[node.outputs[0]] = viewed(node.inputs[0], *node.canonical<Dims>("perm"));
        pending_[node.outputs[0]]->origin = node.origin;
        return {};
      }
      if (kind_of(node.op) == OpKind::shape_query && pending_[node.inputs[0]])
        return query_shape(node);
      if (const OpSchema* variant = variant_for_order(node, order);
          variant && gives_one_result(node) && is_worth_converting(node, order))
        return convert(node, *variant, order);
      if (const size_t count = permutable_inputs(*old_, node); count > 0 && !upsamples_output(node))
        if (const auto perm = best_permutation(node, count)) return sink(node, count, *perm);
    }
    return keep(node);
  }

  // A segmentation model ends like this. Its Transpose is cheaper before the Resize than after it.
  bool upsamples_output(const Node& node) const {
    if (node.op != Operator::onnx("Resize") || !uses_.is_output[node.outputs[0]] ||
        !uses_.consumers[node.outputs[0]].empty())
      return false;
    const auto* scales = node.canonical<std::vector<float>>("scales");
    return scales && std::accumulate(scales->begin(), scales->end(), 1.0, std::multiplies()) > 1;
  }

  // Per-axis and blockwise quantisation is supported on fixed-shape inputs, but not on outputs.
  bool can_permute(const Node& node) const {
    const auto is_uniform = [&](ValueId id) {
      return !id || (type(id).is_known() && !type(id).quantization.varies());
    };
    return std::ranges::all_of(node.outputs, is_uniform) &&
           std::ranges::all_of(node.inputs,
                               [&](ValueId id) { return is_uniform(id) || type(id).is_fixed(); });
  }

  Result<> keep(const Node& node) {
    for (const ValueId input : node.inputs) TRY(apply_pending(input));
    return rewriter_.keep(node);
  }

  // Whether only the first output is used. A variant has no others, such as MaxPool's indices.
  bool gives_one_result(const Node& node) const {
    return std::none_of(node.outputs.begin() + 1, node.outputs.end(), [&](ValueId id) {
      return id && (uses_.is_output[id] || !uses_.consumers[id].empty());
    });
  }

  // A normalisation is as fast in either order, so it takes the one that its input already has.
  bool is_worth_converting(const Node& node, tenon_channel_order order) {
    if (!node.op.name.ends_with("Normalization") || order != TENON_CHANNELS_LAST) return true;
    const ValueId x = node.inputs[0];
    return pending_[x] && is_identity(viewed(x, channels_to_last(type(x).rank())).perm);
  }

  // Shape and Size read the untransposed tensor. Shape's result is then reordered with a Gather.
  Result<> query_shape(const Node& node) {
    const auto& [base, perm, origin] = *pending_[node.inputs[0]];
    TRY_ASSIGN(ValueId result, builder().apply({node.op, {base}, {}, node.name}));
    if (node.op.name == "Shape") {
      const auto start = NodeReader(*old_, node).attribute_or<int64_t>("start", 0);
      const auto first =
          std::clamp<int64_t>(start < 0 ? start + std::ssize(perm) : start, 0, std::ssize(perm));
      const ValueId axes =
          builder().integers(std::span(perm).subspan(first, type(node.outputs[0]).dims[0]));
      TRY_ASSIGN(
          result,
          builder().apply({Operator::onnx("Gather"), {result, axes}, {}, node.name + "/ordered"}));
    }
    rewriter_.replace(node.outputs[0], result);
    return {};
  }

  Result<> convert(Node node, const OpSchema& variant, tenon_channel_order order) {
    const Permutation to_last = channels_to_last(type(node.inputs[0]).rank());
    const Permutation in = order == TENON_CHANNELS_LAST ? to_last : inverse(to_last);
    const AttributeValue* weight_perm = find_attribute(node.attributes, "weight_perm");
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Permutation perm = i == 0                  ? in
                               : i == 1 && weight_perm ? std::get<Dims>(*weight_perm)
                                                       : Permutation();
      TRY_ASSIGN(node.inputs[i], materialise(node.inputs[i], perm));
    }
    set_attribute(node.attributes, "weight_perm", identity_permutation(in.size()));
    std::erase_if(node.attributes, [&](const Attribute& attribute) {
      return std::ranges::count(variant.attributes, attribute.name, &AttributeSpec::name) == 0;
    });
    node.op = variant.op;
    node.outputs.resize(1);
    return emit_permuted(node, inverse(in));
  }

  // Picks the pending permutation to push through the node that needs the fewest transposes.
  // Returns nullopt unless it needs none, or fewer than applying the pending ones first.
  std::optional<Permutation> best_permutation(const Node& node, size_t count) {
    const auto data = std::span(node.inputs).first(count);
    size_t rank = 0;
    for (const ValueId input : data) rank = std::max(rank, input ? type(input).rank() : 0);
    const auto transposes = [&](const Permutation& perm) {
      return std::ranges::count_if(data,
                                   [&](ValueId input) { return costs_a_transpose(input, perm); });
    };
    std::optional<Permutation> best;
    auto to_beat = std::max<ptrdiff_t>(transposes(identity_permutation(rank)), 1);
    for (const ValueId input : data) {
      if (!input || !pending_[input] || type(input).rank() != rank) continue;
      const Permutation& perm = pending_[input]->perm;
      if (loses_locality(*old_, node, perm)) continue;
      if (const auto cost = transposes(inverse(perm)); cost < to_beat)
        std::tie(best, to_beat) = std::pair(perm, cost);
    }
    return best;
  }

  bool costs_a_transpose(ValueId old, const Permutation& perm) {
    if (!old || old_->values[old].kind == ValueKind::constant) return false;
    if (type(old).rank() != perm.size()) {
      Dims dims = type(old).dims;
      dims.insert(dims.begin(), perm.size() - dims.size(), 1);
      return moves_elements(dims, perm);
    }
    const Permuted wanted = viewed(old, perm);
    return !transposes_.contains({wanted.base, wanted.perm}) &&
           moves_elements(builder().type(wanted.base).dims, wanted.perm);
  }

  Result<> sink(Node node, size_t count, const Permutation& perm) {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      // A single element broadcasts in any layout, and some operators require it to stay a scalar.
      const ValueId input = node.inputs[i];
      const bool stays = i >= count || !input ||
                         (type(input).rank() < perm.size() && element_count(type(input).dims) == 1);
      TRY_ASSIGN(node.inputs[i], materialise(input, stays ? Permutation() : inverse(perm)));
    }
    const Permutation out = unpermute_axes(builder(), node, perm);
    return emit_permuted(node, out);
  }

  Result<> emit_permuted(const Node& node, const Permutation& perm) {
    TRY_ASSIGN(const auto outputs, rewriter_.emit(node));
    for (size_t i = 0; i < outputs.size(); ++i)
      if (outputs[i]) pending_[node.outputs[i]] = {outputs[i], perm, node.origin};
    return {};
  }

  // Describes Transpose(old, perm) without adding a node. An empty `perm` is the identity.
  Permuted viewed(ValueId old, const Permutation& perm) {
    Permuted view = pending_[old]
                        ? *pending_[old]
                        : Permuted{rewriter_.mapped(old), identity_permutation(type(old).rank())};
    if (!perm.empty()) view.perm = permuted(view.perm, perm);
    return view;
  }

  // Returns a new value equal to Transpose(old, perm). Unsqueezes `old` first if its rank is lower.
  Result<ValueId> materialise(ValueId old, const Permutation& perm) {
    if (!old) return old;
    if (type(old).rank() >= perm.size()) return transpose(viewed(old, perm));
    TRY_ASSIGN(const ValueId plain, transpose(viewed(old, {})));
    const size_t added = perm.size() - type(old).rank();
    const ValueId axes = builder().integers(identity_permutation(added));
    Dims dims = type(old).dims;
    dims.insert(dims.begin(), added, 1);
    TRY_ASSIGN(const ValueId wide,
               builder().apply({Operator::onnx("Unsqueeze"), {plain, axes}},
                               reshaped_type(type(old), dims).value_or(TensorType())));
    return transpose({wide, perm});
  }

  Result<> apply_pending(ValueId old) {
    if (!old || !pending_[old]) return {};
    TRY_ASSIGN(const ValueId plain, materialise(old, {}));
    rewriter_.replace(old, plain);
    return {};
  }

  Result<ValueId> transpose(const Permuted& wanted) {
    if (is_identity(wanted.perm)) return wanted.base;
    ValueId& made = transposes_[{wanted.base, wanted.perm}];
    if (made) return made;
    const Value& base = builder().graph().values[wanted.base];
    Node node{Operator::onnx("Transpose"),
              {wanted.base},
              {{"perm", wanted.perm}},
              base.name + "/transposed"};
    // A transpose that moves only size-1 axes becomes a Reshape, if a constant can give the shape.
    const TensorType result = permuted_type(base.type, wanted.perm);
    const Dims& dims = result.dims;
    if (!moves_elements(base.type.dims, wanted.perm) && std::ranges::count(dims, open_dim) <= 1 &&
        std::ranges::count(dims, 0) == 0)
      node = {Operator::onnx("Reshape"), {wanted.base, builder().integers(dims)}, {}, node.name};
    node.origin = wanted.origin;
    TRY_ASSIGN(made, builder().apply(std::move(node), result));
    return made;
  }

  const TensorType& type(ValueId old) const { return old_->values[old].type; }
  GraphBuilder& builder() { return rewriter_.builder(); }

  const Graph* old_;
  Uses uses_;
  Rewriter rewriter_;
  IndexedVector<ValueId, std::optional<Permuted>> pending_;
  std::map<std::pair<ValueId, Permutation>, ValueId> transposes_;
};

}  // namespace

Result<Graph> choose_layout(const Graph& graph, const ChannelOrders& orders) {
  return LayoutPass(graph).run(orders);
}

Result<Graph> choose_layout(const Graph& graph, tenon_channel_order order) {
  ChannelOrders orders(graph.nodes.size());
  std::ranges::fill(orders, order);
  return choose_layout(graph, orders);
}

tenon_channel_order channel_order_of(const Node& node) {
  if (variant_for_order(node, TENON_CHANNELS_LAST)) return TENON_CHANNELS_FIRST;
  return variant_for_order(node, TENON_CHANNELS_FIRST) ? TENON_CHANNELS_LAST
                                                       : TENON_CHANNELS_AS_IN_MODEL;
}

std::string_view without_channel_order(std::string_view op) {
  if (op.ends_with(last_suffix)) op.remove_suffix(last_suffix.size());
  return op;
}

bool is_added_transpose(const Node& node) {
  return node.op.name == "Transpose" && node.origin->op != "Transpose";
}

}  // namespace tenon::core
