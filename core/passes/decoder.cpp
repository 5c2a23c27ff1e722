#include "passes/decoder.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ir/printer.hpp"
#include "ops/catalog.hpp"
#include "passes/attention_pattern.hpp"
#include "passes/mask_graph.hpp"
#include "passes/matching.hpp"

namespace tenon::core {
namespace {

namespace attention_port {
enum : size_t { query, key, value, mask, past_key, past_value, valid_lengths };
}

Constant ones_of(tenon_element element, int64_t count) {
  if (element == TENON_BOOL) return Constant::of(std::vector<uint8_t>(count, 1));
  if (element == TENON_FLOAT32) return Constant::of(std::vector<float>(count, 1));
  return Constant::of_integers(element, Dims(count, 1));
}

Result<Decoder::Step> probe_step(Graph graph, const DecoderPorts& ports, int64_t past,
                                 int64_t tokens, const Evaluator& evaluate) {
  const auto input = [&](size_t index) -> Value& {
    return graph.values[graph.inputs[index].value];
  };
  for (const StatePair& cache : ports.caches) input(cache.input).type.dims[2] = past;
  if (ports.mask) {
    Value& mask = input(*ports.mask);
    mask.type.dims = {1, past + tokens};
    mask.data = ones_of(mask.type.element, past + tokens);
  }
  for (size_t i = 0; i < graph.inputs.size(); ++i)
    std::ranges::replace(input(i).type.dims, open_dim, tokens);
  auto probe = Probe::create(std::move(graph), evaluate);
  if (probe) return Decoder::Step{past, tokens, std::move(*probe)};
  const auto& [code, message] = probe.error();
  return fail(code == TENON_INVALID ? TENON_UNSUPPORTED : code,
              "the model cannot take {} tokens after {}: {}", tokens, past, message);
}

// Which keys each query of a step sees.
class Visibility {
 public:
  explicit Visibility(Decoder::Step& step)
      : step_(&step), keys_(step.past + step.tokens), is_hidden_(step.tokens * keys_) {}

  // Fails if the mask does more than hide keys, or differs between heads.
  bool apply(const AttentionMask& mask) {
    const auto items = step_->probe.numbers(mask.value);
    Dims dims = step_->probe.dims(mask.value);
    dims.insert(dims.begin(), {1, 1});
    const int64_t rows = dims[dims.size() - 2];
    const int64_t columns = dims.back();
    if (!items || items->empty() || (rows != 1 && rows != step_->tokens) ||
        (columns != 1 && columns != keys_) ||
        !std::equal(items->begin() + rows * columns, items->end(), items->begin()))
      return false;
    for (int64_t query = 0; query < step_->tokens; ++query) {
      for (int64_t key = 0; key < keys_; ++key) {
        const float item = (*items)[(rows == 1 ? 0 : query * columns) + (columns == 1 ? 0 : key)];
        if (mask.kind == AttentionMask::Kind::added && item != 0 &&
            !(item * mask.factor <= hidden_score))
          return false;
        if ((item == 0) == (mask.kind == AttentionMask::Kind::keeps_if_true))
          is_hidden_[query * keys_ + key] = 1;
      }
    }
    return true;
  }

  // The number of earlier keys that the last query sees, or -1 if it sees the first.
  int64_t left_window() const {
    const auto last = std::span(is_hidden_).last(keys_);
    return last[0] == 0 ? -1 : std::max<int64_t>(last.end() - std::ranges::find(last, 0) - 1, 0);
  }

  // Whether each query sees exactly its own key and `window` earlier ones. The operator itself may
  // hide later keys, and those before its own window.
  bool is_causal(int64_t window, bool hides_later_keys, int64_t own_window) const {
    for (int64_t query = 0; query < step_->tokens; ++query) {
      for (int64_t key = 0; key < keys_; ++key) {
        const int64_t age = step_->past + query - key;
        if ((age < 0 && hides_later_keys) || (own_window >= 0 && age > own_window)) continue;
        if ((is_hidden_[query * keys_ + key] != 0) != (age < 0 || (window >= 0 && age > window)))
          return false;
      }
    }
    return true;
  }

 private:
  Decoder::Step* step_;
  int64_t keys_;
  std::vector<uint8_t> is_hidden_;
};

// An attention node or pattern, before its masks are looked at.
struct MaskedAttention {
  CachedAttention attention;
  std::vector<AttentionMask> masks;
  bool hides_later_keys = false;

  bool operator==(const MaskedAttention&) const = default;
};

// Reads the caches and the attention from the shapes of one step.
class StepReader {
 public:
  StepReader(Decoder::Step& step, const DecoderPorts& ports)
      : step_(&step), graph_(&step.probe.graph()) {
    for (size_t i = 0; i < ports.caches.size(); ++i)
      caches_.emplace(before_casts(*graph_, graph_->outputs[ports.caches[i].output].value), i);
  }

  // What the step appends to a cache. Invalid if it does anything else to it.
  ValueId rows_of(const StatePair& cache) {
    const ValueId past = graph_->inputs[cache.input].value;
    const ValueId present = before_casts(*graph_, graph_->outputs[cache.output].value);
    const Node* node = producer_of(*graph_, present);
    Dims grown = dims(past);
    grown[2] += step_->tokens;
    if (!node || dims(present) != grown) return {};
    const auto is_past = [&](ValueId id) { return before_casts(*graph_, id) == past; };
    if (is_onnx(*node, "Concat"))
      return node->inputs.size() == 2 && is_past(node->inputs[0]) ? node->inputs[1] : ValueId();
    if (is_onnx(*node, "TensorScatter"))
      return is_past(before_padding(node->inputs[0])) && writes_at_end(*node) ? node->inputs[1]
                                                                              : ValueId();
    for (const size_t side : {0, 1})
      if (is_one_of(*node, {"Attention"}) && node->outputs.size() > 1 + side &&
          node->outputs[1 + side] == present &&
          is_past(node->input(attention_port::past_key + side)))
        return node->inputs[attention_port::key + side];
    return {};
  }

  std::optional<MaskedAttention> attention_at(NodeId id) {
    const Node& node = graph_->nodes[id];
    return is_one_of(node, {"Attention"}) ? read_operator(node) : read_pattern(node);
  }

 private:
  const Dims& dims(ValueId value) const { return step_->probe.dims(value); }

  // The input of a Pad that adds elements only at the ends of axes.
  ValueId before_padding(ValueId value) const {
    const Node* pad = producer_of(*graph_, value, "Pad");
    const Dims* pads = pad ? pad->canonical<Dims>("pads") : nullptr;
    return pads && std::ranges::count(DimsView(*pads).first(4), 0) == 4 ? pad->inputs[0]
                                                                        : ValueId();
  }

  bool writes_at_end(const Node& scatter) {
    return dims(scatter.inputs[1])[2] == step_->tokens && scatter.input(2) &&
           *scatter.canonical<int64_t>("axis") == 2 && is_count(scatter.inputs[2], step_->past);
  }

  bool is_count(ValueId value, int64_t count) {
    return step_->probe.number(value) == static_cast<float>(count);
  }

  bool find_caches(ValueId keys, ValueId values, CachedAttention& attention) const {
    const auto key_cache = caches_.find(before_casts(*graph_, keys));
    const auto value_cache = caches_.find(before_casts(*graph_, values));
    if (key_cache == caches_.end() || value_cache == caches_.end()) return false;
    attention.keys = key_cache->second;
    attention.values = value_cache->second;
    const Dims& query = dims(attention.query);
    return is_fixed(query) && query[query.size() - 2] == step_->tokens &&
           dims(keys)[1] == dims(values)[1];
  }

  std::optional<MaskedAttention> read_operator(const Node& node) {
    using namespace attention_port;
    const NodeReader reader(*graph_, node);
    if (!graph_->values[node.outputs[0]].type.is_fixed()) return std::nullopt;
    const int64_t total = step_->past + step_->tokens;
    MaskedAttention found{{node.inputs[query], reader.input(query).rank() == 3}};
    CachedAttention& attention = found.attention;
    const auto source = [&](size_t port) {
      if (reader.has_input(past_key))
        return reader.has_output(port) ? node.outputs[port] : ValueId();
      return unrepeated_heads(*graph_, node.inputs[port],
                              attention.is_flat ? HeadOrder::flat : HeadOrder::plain);
    };
    if (!find_caches(source(key), source(value), attention) ||
        (reader.has_input(valid_lengths) && !is_count(node.inputs[valid_lengths], total)))
      return std::nullopt;
    const int64_t size = dims(source(key))[3];
    if (attention.is_flat &&
        reader.input(query).dims[2] != size * reader.attribute<int64_t>("q_num_heads"))
      return std::nullopt;
    attention.scale = reader.attribute_or("scale", 1 / std::sqrt(static_cast<float>(size)));
    attention.softcap = reader.attribute<float>("softcap");
    attention.softmax_precision = reader.attribute_or<int64_t>("softmax_precision", 0);
    attention.left_window = reader.attribute_or<int64_t>("left_window_size", -1);
    const auto right_window = reader.attribute_or<int64_t>("right_window_size", -1);
    found.hides_later_keys = reader.attribute<int64_t>("is_causal") != 0 || right_window == 0;
    // Without these inputs, the operator counts the queries' positions from the first key.
    if (!reader.has_input(past_key) && !reader.has_input(valid_lengths) &&
        (found.hides_later_keys || attention.left_window >= 0 || right_window >= 0))
      return std::nullopt;
    if (!reader.has_input(mask)) return found;
    const TensorType given = reader.input(mask);
    if (given.dims.empty() || given.dims.back() != total) return std::nullopt;
    using enum AttentionMask::Kind;
    found.masks = {{node.inputs[mask], given.element == TENON_BOOL ? keeps_if_true : added}};
    return found;
  }

  std::optional<MaskedAttention> read_pattern(const Node& last) {
    auto pattern =
        match_attention(*graph_, last, [this](ValueId id) { return step_->probe.number(id); });
    if (!pattern) return std::nullopt;
    MaskedAttention found{
        {.query = pattern->query, .scale = pattern->scale, .softcap = pattern->softcap},
        std::move(pattern->masks)};
    // Only the heads may be in the leading axes, and MatMul may broadcast only the keys and values.
    const auto heads_in = [this](ValueId id) {
      const Dims& all = dims(id);
      return element_count(DimsView(all).first(all.size() - 2)) == all[all.size() - 3]
                 ? all[all.size() - 3]
                 : open_dim;
    };
    const int64_t heads = heads_in(pattern->query);
    const auto fits = [&](ValueId id) { return heads_in(id) == heads || heads_in(id) == 1; };
    const bool matches =
        heads > 0 && heads_in(last.outputs[0]) == heads && fits(pattern->transposed_keys) &&
        fits(pattern->values) &&
        find_caches(unrepeated_heads(*graph_, pattern->transposed_keys, HeadOrder::transposed),
                    unrepeated_heads(*graph_, pattern->values, HeadOrder::plain), found.attention);
    return matches ? std::optional(std::move(found)) : std::nullopt;
  }

  Decoder::Step* step_;
  const Graph* graph_;
  std::map<ValueId, size_t> caches_;  ///< By the value that has the step's tokens appended.
};

// What a layer's masks must amount to in every step.
struct CausalMasks {
  std::vector<AttentionMask> masks;
  bool hides_later_keys;
  int64_t own_window;
  int64_t window = -1;  ///< That of the masks.

  // Sets the window to that of the step's last query.
  bool read_window(Decoder::Step& step) {
    const auto seen = visibility(step);
    if (seen) window = seen->left_window();
    return seen && seen->is_causal(window, hides_later_keys, own_window);
  }

  bool hold_in(Decoder::Step& step) const {
    const auto seen = visibility(step);
    return seen && seen->is_causal(window, hides_later_keys, own_window);
  }

  std::optional<Visibility> visibility(Decoder::Step& step) const {
    Visibility seen(step);
    for (const AttentionMask& mask : masks)
      if (!seen.apply(mask)) return std::nullopt;
    return seen;
  }

  bool operator==(const CausalMasks&) const = default;
};

Failure not_causal(const Node& node) {
  return fail(TENON_UNSUPPORTED, "the attention that ends at {} is not just causal",
              describe(node));
}

// The tokens of a step that would have `wanted`, unless the session fixes their number.
int64_t step_size(const Graph& graph, const DecoderPorts& ports, int64_t wanted) {
  const int64_t given = graph.values[graph.inputs[ports.tokens].value].type.dims[1];
  return given == open_dim ? std::min(wanted, ports.capacity) : given;
}

// The past and the tokens of the steps in which a mask is likeliest to change its form: one token
// at each end of the capacity, and one and several where a window first hides a key.
std::set<std::pair<int64_t, int64_t>> further_steps(const Graph& graph, const DecoderPorts& ports,
                                                    const std::map<NodeId, CausalMasks>& layers) {
  std::set<std::pair<int64_t, int64_t>> steps;
  const auto add = [&](int64_t total, int64_t wanted) {
    const int64_t tokens = step_size(graph, ports, wanted);
    steps.emplace(std::clamp(total, tokens, ports.capacity) - tokens, tokens);
  };
  add(1, 1);
  add(ports.capacity, 1);
  for (const auto& [id, layer] : layers)
    if (layer.window >= 0)
      for (const int64_t tokens : {1, 5}) add(layer.window + 2, tokens);
  return steps;
}

Result<> check_further_steps(const Graph& graph, const DecoderPorts& ports,
                             std::span<const Decoder::Step> probed,
                             std::map<NodeId, CausalMasks> layers, const Evaluator& evaluate) {
  std::vector<ValueId> values;
  for (const auto& [id, layer] : layers)
    for (const AttentionMask& mask : layer.masks) values.push_back(mask.value);
  if (values.empty()) return {};
  const MaskGraph masks(graph, probed, values);
  for (auto& [id, layer] : layers)
    for (AttentionMask& mask : layer.masks) mask.value = masks.mapped(mask.value);
  for (const auto& [past, tokens] : further_steps(graph, ports, layers)) {
    TRY_ASSIGN(Decoder::Step step,
               probe_step(masks.for_step(past, tokens), ports, past, tokens, evaluate));
    std::vector<CausalMasks> checked;
    for (const auto& [id, layer] : layers) {
      if (std::ranges::count(checked, layer) > 0) continue;
      if (!layer.hold_in(step)) return not_causal(graph.nodes[id]);
      checked.push_back(layer);
    }
  }
  return {};
}

}  // namespace

Result<Decoder> Decoder::analyze(const Graph& graph, const DecoderPorts& ports,
                                 const Evaluator& evaluate) {
  const auto at_most = [&](int64_t tokens) { return step_size(graph, ports, tokens); };
  Decoder decoder;
  for (const auto& [past, tokens] :
       {std::pair<int64_t, int64_t>(0, at_most(19)), {ports.capacity - at_most(2), at_most(2)}}) {
    TRY_ASSIGN(Step step, probe_step(graph, ports, past, tokens, evaluate));
    decoder.steps.push_back(std::move(step));
  }
  StepReader first(decoder.steps.front(), ports);
  StepReader last(decoder.steps.back(), ports);
  for (const StatePair& cache : ports.caches) {
    const ValueId rows = decoder.rows.emplace_back(last.rows_of(cache));
    if (!rows || rows != first.rows_of(cache))
      return fail(TENON_UNSUPPORTED, "output '{}' is not input '{}' with the new tokens appended",
                  graph.outputs[cache.output].name,
                  graph.values[graph.inputs[cache.input].value].name);
  }
  std::map<NodeId, CausalMasks> masked;
  for (const NodeId id : graph.nodes.ids()) {
    auto found = last.attention_at(id);
    if (!found || found != first.attention_at(id)) continue;
    int64_t& window = decoder.layers.emplace(id, found->attention).first->second.left_window;
    if (found->masks.empty() && found->hides_later_keys) continue;
    CausalMasks masks{std::move(found->masks), found->hides_later_keys, window};
    if (masks.masks.empty() || !masks.read_window(decoder.steps.back()) ||
        !masks.hold_in(decoder.steps.front()))
      return not_causal(graph.nodes[id]);
    if (window < 0 || (masks.window >= 0 && masks.window < window)) window = masks.window;
    masked.emplace(id, std::move(masks));
  }
  TRY(check_further_steps(graph, ports, decoder.steps, std::move(masked), evaluate));
  return decoder;
}

}  // namespace tenon::core
