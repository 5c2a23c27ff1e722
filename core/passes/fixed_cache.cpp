#include "passes/fixed_cache.hpp"

#include <algorithm>
#include <numeric>

#include "ir/printer.hpp"
#include "ops/catalog.hpp"
#include "ops/shape_utils.hpp"
#include "passes/dead_nodes.hpp"
#include "passes/matching.hpp"
#include "passes/rewriter.hpp"

namespace tenon::core {
namespace {

std::vector<TensorType> types_with_capacity(const Graph& graph, const DecoderPorts& ports,
                                            tenon_element element) {
  std::vector<TensorType> types = graph.of_inputs(&Value::type);
  for (const StatePair& cache : ports.caches) {
    types[cache.input].dims[2] = ports.capacity;
    if (element != TENON_UNDEFINED) types[cache.input].element = element;
  }
  if (ports.mask) types[*ports.mask].dims = {1, ports.capacity};
  return types;
}

ValueId with_heads_and_tokens_swapped(DecompositionBuilder& nodes, ValueId value) {
  return nodes.apply("Transpose", {value}, {{"perm", Dims{0, 2, 1, 3}}});
}

// The old caches and the mask have no counterparts in the new graph, and nor has anything that is
// computed from them, except by the rules here. The rewrite succeeds if the outputs have some.
class FixedCachePass {
 public:
  FixedCachePass(const Graph& graph, const DecoderPorts& ports, tenon_element element,
                 Decoder decoder)
      : old_(&graph),
        ports_(&ports),
        decoder_(std::move(decoder)),
        rewriter_(graph, types_with_capacity(graph, ports, element)),
        written_(ports.caches.size()),
        lost_at_(graph.values.size()) {}

  Result<Graph> run() && {
    TRY(add_lengths());
    for (const NodeId id : old_->nodes.ids()) {
      builder().derive_from(old_->nodes[id]);
      TRY(add(id));
    }
    for (size_t i = 0; i < written_.size(); ++i)
      if (written_[i])
        rewriter_.replace(old_->outputs[ports_->caches[i].output].value, written_[i]);
    for (const GraphOutput& output : old_->outputs)
      if (!rewriter_.mapped(output.value)) return explain_loss(output);
    return std::move(rewriter_).finish().and_then(remove_dead_nodes);
  }

 private:
  GraphBuilder& builder() { return rewriter_.builder(); }
  const TensorType& old_type(ValueId old) const { return old_->values[old].type; }
  ValueId old_input(size_t index) const { return old_->inputs[index].value; }
  const Dims& probed(ValueId old) const { return decoder_.steps.back().probe.dims(old); }

  Failure explain_loss(const GraphOutput& output) const {
    const NodeId node = lost_at_[output.value];
    return fail(TENON_UNSUPPORTED, "output '{}' depends on a cache or on the mask through {}",
                output.name, node ? describe(old_->nodes[node]) : "no attention");
  }

  Result<> add_lengths() {
    const Node named{.name = std::string(cache_length_name)};
    builder().derive_from(Origin{named.name, "Add"});
    DecompositionBuilder nodes(builder(), named);
    length_ = builder().add_argument(named.name, {TENON_INT64, {1}});
    tokens_ = nodes.apply("Shape", {rewriter_.mapped(old_input(ports_->tokens))},
                          {{"start", 1}, {"end", 2}});
    total_ = nodes.apply("Add", {length_, tokens_});
    for (const StatePair& cache : ports_->caches) {
      lengths_[old_input(cache.input)] = length_;
      lengths_[before_casts(*old_, old_->outputs[cache.output].value)] = total_;
    }
    if (ports_->mask) lengths_[old_input(*ports_->mask)] = total_;
    for (const auto& [old, length] : lengths_) rewriter_.replace(old, {});
    TRY(nodes.finish({}));
    return {};
  }

  Result<> add(NodeId id) {
    const Node& node = old_->nodes[id];
    DecompositionBuilder nodes(builder(), node);
    ValueId result;
    if (const auto layer = decoder_.layers.find(id); layer != decoder_.layers.end()) {
      TRY_ASSIGN(result, attend(nodes, node, layer->second));
    } else {
      result = substitute(nodes, node);
    }
    TRY(nodes.finish({}));
    const auto lost = std::ranges::find_if(
        node.inputs, [this](ValueId input) { return input && !rewriter_.mapped(input); });
    if (!result && lost == node.inputs.end()) return rewriter_.keep(node);
    // The last node that reads a cache or the mask says more than the Concat that extends it.
    const NodeId cause = lost != node.inputs.end() && !lengths_.contains(*lost) && lost_at_[*lost]
                             ? lost_at_[*lost]
                             : id;
    for (const ValueId output : node.outputs)
      if (output) lost_at_[output] = cause;
    rewriter_.replace(node.outputs[0], result);
    return {};
  }

  // A new value for the node's result that does not need the old caches' length, or costs less.
  // Invalid if the node should be kept as it is.
  ValueId substitute(DecompositionBuilder& nodes, const Node& node) {
    if (const auto dim = gathered_dimension(*old_, node))
      return builder()
          .add_constant("", old_type(node.outputs[0]), Constant::of(Dims{*dim}))
          .value();
    if (is_onnx(node, "Shape")) return shape_at_run_time(nodes, node);
    if (is_onnx(node, "ReduceSum")) return sum_of_mask(nodes, node);
    if (is_onnx(node, "Reshape")) return reshape_by_constant(nodes, node);
    if (is_onnx(node, "Range")) return positions(nodes, node);
    if (is_onnx(node, "RotaryEmbedding")) return rotate_by_shared_positions(nodes, node);
    if (is_onnx(node, "MatMul")) return multiply_by_tied_table(node);
    return is_onnx(node, "Gather") ? gather_from_whole_table(nodes, node) : ValueId();
  }

  ValueId shape_at_run_time(DecompositionBuilder& nodes, const Node& node) {
    const auto length = lengths_.find(before_casts(*old_, node.inputs[0]));
    if (length == lengths_.end()) return {};
    const Dims& dims = probed(node.inputs[0]);
    const int64_t rank = std::ssize(dims);
    const int64_t start = nodes.attribute<int64_t>("start");
    const int64_t first = std::clamp<int64_t>(start < 0 ? start + rank : start, 0, rank);
    std::vector<ValueId> items{nodes.list({})};
    for (int64_t axis = first; axis < first + probed(node.outputs[0])[0]; ++axis)
      items.push_back(axis == (rank == 2 ? 1 : 2) ? length->second : nodes.list({dims[axis]}));
    return nodes.apply("Concat", items, {{"axis", 0}});
  }

  ValueId sum_of_mask(DecompositionBuilder& nodes, const Node& node) {
    const ValueId sum = node.outputs[0];
    if (!ports_->mask || before_casts(*old_, node.inputs[0]) != old_input(*ports_->mask)) return {};
    for (auto& [past, tokens, probe] : decoder_.steps)
      if (probe.number(sum) != static_cast<float>(past + tokens)) return {};
    const ValueId total = ops::cast(nodes, total_, TENON_INT64, old_type(sum).element);
    return nodes.apply("Reshape", {total, nodes.list(probed(sum))});
  }

  // The value's shape, with -1 for the number of tokens. Nullopt if anything else in it varies.
  std::optional<Dims> shape_by_tokens(ValueId old) const {
    const Decoder::Step& first = decoder_.steps.front();
    const Decoder::Step& last = decoder_.steps.back();
    Dims dims = first.probe.dims(old);
    const Dims& other = last.probe.dims(old);
    if (!first.probe.graph().values[old].type.is_fixed() || dims.size() != other.size())
      return std::nullopt;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      if (dims[axis] == other[axis] && dims[axis] != 0) continue;
      if (dims[axis] != first.tokens || other[axis] != last.tokens) return std::nullopt;
      dims[axis] = -1;
    }
    return dims;
  }

  // Exporters compute every Reshape's target. A constant one leaves less to do for each plan, and
  // shows backends the number and size of the heads.
  ValueId reshape_by_constant(DecompositionBuilder& nodes, const Node& node) {
    const ValueId data = rewriter_.mapped(node.inputs[0]);
    if (!data || old_type(node.outputs[0]).quantization) return {};
    const auto dims = shape_by_tokens(node.outputs[0]);
    if (!dims || std::ranges::count(*dims, -1) != (builder().type(data).is_fixed() ? 0 : 1))
      return {};
    return nodes.apply("Reshape", {data, nodes.list(*dims)});
  }

  // Range(past, past + tokens), whose size must not depend on the contents of `cache_length`.
  ValueId positions(DecompositionBuilder& nodes, const Node& node) {
    const ValueId start = rewriter_.mapped(node.inputs[0]);
    if (!start || old_->values[node.inputs[0]].data ||
        NodeReader(*old_, node).integers(2) != Dims{1})
      return {};
    for (const auto& [past, tokens, probe] : decoder_.steps)
      if (probe.dims(node.outputs[0]) != Dims{tokens}) return {};
    const tenon_element element = old_type(node.outputs[0]).element;
    return nodes.apply("Add",
                       {ops::cast(nodes, token_offsets(nodes), TENON_INT64, element), start});
  }

  // Range(0, tokens).
  ValueId token_offsets(DecompositionBuilder& nodes) {
    const auto scalar = [&](ValueId list) { return nodes.apply("Squeeze", {list}); };
    return nodes.apply("Range",
                       {scalar(nodes.list({0})), scalar(tokens_), scalar(nodes.list({1}))});
  }

  // Each GroupQueryAttention works out the tokens' positions for itself. Once is enough.
  ValueId rotate_by_shared_positions(DecompositionBuilder& nodes, const Node& node) {
    if (!node.input(3)) return {};
    for (auto& [past, tokens, probe] : decoder_.steps) {
      std::vector<float> expected(tokens);
      std::iota(expected.begin(), expected.end(), static_cast<float>(past));
      if (probe.numbers(node.inputs[3]) != expected) return {};
    }
    std::vector<ValueId> inputs = rewriter_.with_mapped_inputs(node).inputs;
    if (!inputs[0] || !inputs[1] || !inputs[2]) return {};
    if (!positions_)
      positions_ = nodes.apply(
          "Unsqueeze", {nodes.apply("Add", {token_offsets(nodes), length_}), nodes.list({0})});
    inputs[3] = positions_;
    return nodes.apply("RotaryEmbedding", std::move(inputs), node.attributes);
  }

  // A head that is tied to the embedding reads it through a Transpose, and folding that would keep
  // a second table in memory. The Gemm gets a constant of its own, so that a Cast can be fused.
  ValueId multiply_by_tied_table(const Node& node) {
    const Node* transpose = producer_of(*old_, node.inputs[1], "Transpose");
    const ValueId x = rewriter_.mapped(node.inputs[0]);
    if (!is_kept("Gemm") || !transpose || !x) return {};
    const Value& table = old_->values[transpose->inputs[0]];
    if (table.kind != ValueKind::constant || table.type.quantization ||
        *transpose->canonical<Dims>("perm") != Dims{1, 0})
      return {};
    const ValueId own = builder().add_constant(table.name, table.type, *table.data).value();
    return builder()
        .apply({recent_operator("Gemm"), {x, own}, {{"transB", 1}}, node.name})
        .value_or(ValueId());
  }

  // Older exports cut their rotary tables to the total length, and then look up the positions.
  ValueId gather_from_whole_table(DecompositionBuilder& nodes, const Node& node) {
    const Node* slice = producer_of(*old_, before_casts(*old_, node.inputs[0]), "Slice");
    const ValueId indices = rewriter_.mapped(node.inputs[1]);
    if (!slice || !indices || old_->values[slice->inputs[0]].kind != ValueKind::constant ||
        old_type(slice->inputs[0]).quantization)
      return {};
    const Value& table = old_->values[slice->inputs[0]];
    for (const auto& [past, tokens, probe] : decoder_.steps) {
      const Node& cut = *producer_of(probe.graph(), slice->outputs[0]);
      const Dims* starts = cut.canonical<Dims>("starts");
      Dims dims = table.type.dims;
      dims[0] = past + tokens;
      if (probe.dims(cut.outputs[0]) != dims || !starts || *starts != Dims(dims.size(), 0) ||
          *cut.canonical<Dims>("steps") != Dims(dims.size(), 1) ||
          nodes.attribute<int64_t>("axis") != 0)
        return {};
    }
    const ValueId rows = nodes.apply("Gather", {rewriter_.mapped(slice->inputs[0]), indices});
    return ops::cast(nodes, rows, table.type.element, old_type(node.outputs[0]).element);
  }

  // Writes the step's keys or values, unless an earlier layer that shares the cache has done so.
  ValueId written(DecompositionBuilder& nodes, size_t index) {
    if (written_[index]) return written_[index];
    const ValueId cache = builder().graph().inputs[ports_->caches[index].input].value;
    const TensorType stored = builder().type(cache);
    const ValueId old = decoder_.rows[index];
    ValueId rows = rewriter_.mapped(old);
    if (probed(old).size() == 3)
      rows = with_heads_and_tokens_swapped(
          nodes,
          nodes.apply("Reshape", {rows, nodes.list({1, -1, stored.dims[1], stored.dims[3]})}));
    rows = ops::cast(nodes, rows, old_type(old).element, stored.element);
    return written_[index] = nodes.apply("TensorScatter", {cache, rows, length_});
  }

  Result<ValueId> attend(DecompositionBuilder& nodes, const Node& old,
                         const CachedAttention& layer) {
    for (const ValueId operand :
         {layer.query, decoder_.rows[layer.keys], decoder_.rows[layer.values]})
      if (!rewriter_.mapped(operand)) return ValueId();
    const ValueId keys = written(nodes, layer.keys);
    const ValueId values = written(nodes, layer.values);
    TRY(nodes.finish({}));
    const TensorType key_type = builder().type(keys);
    const tenon_element value_element = builder().type(values).element;
    // A 16-bit cache is widened and never narrowed, so that a backend can read it as it is.
    const tenon_element given = old_type(layer.query).element;
    const tenon_element working =
        given == key_type.element && given == value_element ? given : ops::accumulator_type(given);

    const Dims& dims = probed(layer.query);
    const int64_t size = key_type.dims[3];
    const int64_t heads = layer.is_flat ? dims[2] / size : dims[dims.size() - 3];
    ValueId query = ops::cast(nodes, rewriter_.mapped(layer.query), given, working);
    if (layer.is_flat) {
      query = with_heads_and_tokens_swapped(
          nodes, nodes.apply("Reshape", {query, nodes.list({1, -1, heads, size})}));
    } else if (dims.size() != 4) {
      query = nodes.apply("Reshape", {query, nodes.list({1, heads, -1, size})});
    }
    Node node{recent_operator("Attention"),
              {query,
               ops::cast(nodes, keys, key_type.element, working),
               ops::cast(nodes, values, value_element, working),
               {},
               {},
               {},
               total_},
              {{"is_causal", 1},
               {"scale", layer.scale},
               {"softcap", layer.softcap},
               {"left_window_size", layer.left_window}},
              old.name};
    if (layer.softmax_precision != 0)
      set_attribute(node.attributes, "softmax_precision", layer.softmax_precision);
    TRY(nodes.finish({}));
    TRY_ASSIGN(ValueId result, builder().apply(std::move(node)));

    if (layer.is_flat) result = with_heads_and_tokens_swapped(nodes, result);
    if (Dims shape = probed(old.outputs[0]); shape.size() != 4) {
      shape[shape.size() - 2] = -1;
      result = nodes.apply("Reshape", {result, nodes.list(shape)});
    }
    return ops::cast(nodes, result, working, old_type(old.outputs[0]).element);
  }

  const Graph* old_;
  const DecoderPorts* ports_;
  Decoder decoder_;
  Rewriter rewriter_;
  ValueId length_, tokens_, total_;  // Each is int64[1].
  ValueId positions_;
  /// For the old caches, before and after the step, and for the mask: how many positions they had.
  std::map<ValueId, ValueId> lengths_;
  std::vector<ValueId> written_;  ///< Each cache after the step.
  /// For an old value that has no counterpart, the node to blame.
  IndexedVector<ValueId, NodeId> lost_at_;
};

}  // namespace

Result<Graph> use_fixed_cache(const Graph& graph, const DecoderPorts& ports, tenon_element element,
                              const Evaluator& evaluate) {
  TRY_ASSIGN(Decoder decoder, Decoder::analyze(graph, ports, evaluate));
  return FixedCachePass(graph, ports, element, std::move(decoder)).run();
}

}  // namespace tenon::core
