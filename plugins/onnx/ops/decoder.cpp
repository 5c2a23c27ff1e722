// Lowers the operators of ONNX Runtime GenAI's decoders: GroupQueryAttention and RotaryEmbedding.
#include <algorithm>
#include <array>

#include "import/axes.hpp"
#include "ops/microsoft.hpp"
#include "ops/upgrade.hpp"

namespace tenon::onnx {
namespace {

// A list of [first, first + count) for each item of `first`. `count` is a scalar.
ValueId consecutive_positions(Emitter& emitter, ValueId first, ValueId count) {
  const ValueId column = emitter.add({"Reshape", {first, emitter.list({-1, 1})}});
  const ValueId steps = emitter.add({"Range", {emitter.index(0), count, emitter.index(1)}});
  return emitter.add({"Add", {column, steps}});
}

void rotary_embedding(Rewriter& rewriter) {
  enum Input : size_t { x, position_ids, cos, sin };
  ValueId positions = rewriter.input(position_ids);
  if (rewriter.rank(positions).value_or(2) < 2)
    positions =
        consecutive_positions(rewriter, positions, length_of(rewriter, rewriter.input(x), -2));
  NewNode standard{"RotaryEmbedding",
                   {rewriter.input(x), rewriter.input(cos), rewriter.input(sin), positions},
                   {{"interleaved", rewriter.take_integer("interleaved", 0)},
                    {"rotary_embedding_dim", rewriter.take_integer("rotary_embedding_dim", 0)}}};
  int64_t heads = rewriter.take_integer("num_heads", 0);
  if (heads == 0 && rewriter.rank(rewriter.input(x)) != 4) {
    // Then the whole head is rotated, so the table gives its size.
    const int64_t pairs = rewriter.dim(rewriter.input(cos), 1).value_or(0);
    const auto width = rewriter.dim(rewriter.input(x), 2);
    if (width && pairs > 0) heads = *width / (2 * pairs);
    if (!width) rewriter.fail(unsupported("it needs 'num_heads', since its width is dynamic"));
  }
  if (heads != 0) standard.attributes.push_back({"num_heads", heads});
  rewriter.replace(std::move(standard));
}

// The past is a buffer that may be longer than its contents, so the new keys and values are
// scattered into it, and Attention is told where they end.
class GroupQueryAttention {
 public:
  explicit GroupQueryAttention(Rewriter& rewriter)
      : rewriter_(&rewriter),
        heads_(rewriter.take_required<int64_t>("num_heads")),
        groups_(rewriter.take_required<int64_t>("kv_num_heads")) {}

  void lower() {
    if (const Status status = check_supported(); !status) {
      rewriter_->fail(status.error());
      return;
    }
    const auto [q, k, v] = projections();
    locate_new_tokens(q);
    rotary_ = rotary_attributes(q);
    const float epsilon = rewriter_->take<float>("qk_norm_epsilon").value_or(1e-6F);
    const float q_epsilon = rewriter_->take<float>("q_norm_epsilon").value_or(epsilon);
    const float k_epsilon = rewriter_->take<float>("k_norm_epsilon").value_or(epsilon);
    const ValueId queries = rotated_heads(normalized(q, heads_, q_norm, q_epsilon), heads_);
    const ValueId new_keys = rotated_heads(normalized(k, groups_, k_norm, k_epsilon), groups_);
    const ValueId pads = input(past_key) ? growth() : ValueId();
    const ValueId keys = appended(past_key, pads, new_keys);
    const ValueId values = appended(past_value, pads, split_heads(*rewriter_, v, groups_));
    const ValueId result = attend(queries, keys, values);

    // What is left would be ignored, and may be a later release's way to ask for other results.
    for (const Attribute& attribute : rewriter_->node.attributes)
      rewriter_->fail(unsupported("its attribute '", attribute.name, "' is not supported"));
    rewriter_->replace_later_outputs({keys, values, ValueId()});
    rewriter_->replace(merge_heads(*rewriter_, result, rewriter_->dim(q, 2).value_or(-1)));
  }

 private:
  enum Input : size_t {
    query,
    key,
    value,
    past_key,
    past_value,
    last_positions,
    total_length,
    cos,
    sin,
    position_ids,
    attention_bias,
    head_sink,
    k_scale,
    v_scale,
    q_norm,
    k_norm,
    query_lengths,
    input_count
  };

  ValueId input(Input index) const { return rewriter_->input(index); }
  ValueId add(NewNode node) { return rewriter_->add(std::move(node)); }

  Status check_supported() {
    constexpr int64_t max_heads = 1 << 20;
    if (std::min(heads_, groups_) < 1 || std::max(heads_, groups_) > max_heads)
      return invalid("it cannot have ", heads_, " query heads and ", groups_, " key-value heads");
    if (static_cast<bool>(input(key)) != static_cast<bool>(input(value)) ||
        static_cast<bool>(input(past_key)) != static_cast<bool>(input(past_value)))
      return invalid("it has keys without values, or values without keys");
    if (!input(query) || !input(last_positions) || !input(total_length))
      return invalid("it needs the inputs 'query', 'seqlens_k' and 'total_sequence_length'");
    rewriter_->remove("kv_cache_bit_width");
    for (const char* name : {"k_quant_type", "v_quant_type"})
      if (rewriter_->take<std::string>(name).value_or("NONE") != "NONE")
        return unsupported("a quantised cache ('", name, "') is not supported");
    // That lets the cache drop what has left the window. It is kept here, so it can be cut back.
    rewriter_->remove("sliding_window_cache");
    if (rewriter_->take_integer("qk_output", 0) != 0)
      return unsupported("its attribute 'qk_output' is not supported");
    if (rewriter_->node.inputs.size() > input_count)
      return unsupported("its inputs after 'query_seqlens' are not supported");
    return {};
  }

  std::array<ValueId, 3> projections() {
    if (input(key)) return {input(query), input(key), input(value)};
    const auto width = rewriter_->dim(input(query), 2);
    if (!width) rewriter_->fail(unsupported("the width of its packed query is dynamic"));
    const int64_t size = width.value_or(0) / (heads_ + 2 * groups_);
    const ValueId widths = rewriter_->list({heads_ * size, groups_ * size, groups_ * size});
    const Values parts = rewriter_->add({"Split", {input(query), widths}, {{"axis", 2}}}, 3);
    return {parts[0], parts[1], parts[2]};
  }

  // A sample that is shorter than its new tokens is a first prompt, padded on the right.
  void locate_new_tokens(ValueId q) {
    const auto per_sample = [&](Input lengths) {
      const ValueId wide = rewriter_->cast(input(lengths), TENON_INT64);
      return rewriter_->rank(wide) == 1 ? wide : add({"Reshape", {wide, rewriter_->list({-1})}});
    };
    count_ = length_of(*rewriter_, q, 1);
    ends_ = add({"Add", {per_sample(last_positions), rewriter_->index(1)}});
    const ValueId unpadded = input(query_lengths) ? per_sample(query_lengths) : count_;
    starts_ = add({"Max", {add({"Sub", {ends_, unpadded}}), rewriter_->index(0)}});
  }

  ValueId normalized(ValueId rows, int64_t heads, Input scale, float epsilon) {
    if (!input(scale)) return rows;
    const ValueId each = add({"Reshape", {rows, rewriter_->list({0, 0, heads, -1})}});
    const ValueId result = add({"RMSNormalization", {each, input(scale)}, {{"epsilon", epsilon}}});
    return add({"Reshape", {result, rewriter_->list({0, 0, -1})}});
  }

  // The tables' width gives the part of each head that is rotated.
  std::optional<Attributes> rotary_attributes(ValueId q) {
    Attributes attributes{{"interleaved", rewriter_->take_integer("rotary_interleaved", 0)}};
    if (rewriter_->take_integer("do_rotary", 0) == 0) return std::nullopt;
    const int64_t rotated = 2 * rewriter_->dim(input(cos), 1).value_or(0);
    if (rotated != rewriter_->dim(q, 2).value_or(0) / heads_)
      attributes.push_back({"rotary_embedding_dim", rotated});
    positions_ = input(position_ids) ? input(position_ids)
                                     : consecutive_positions(*rewriter_, starts_, count_);
    return attributes;
  }

  ValueId rotated_heads(ValueId rows, int64_t heads) {
    if (rotary_) {
      NewNode rotation{"RotaryEmbedding", {rows, input(cos), input(sin), positions_}, *rotary_};
      rotation.attributes.push_back({"num_heads", heads});
      rows = add(std::move(rotation));
    }
    return split_heads(*rewriter_, rows, heads);
  }

  // What a cache that is not preallocated must grow by. That is at most the new tokens, so a past
  // that is too short for `seqlens_k` gives an error instead of zeros.
  ValueId growth() {
    const ValueId zero = rewriter_->list({0});
    const ValueId total = rewriter_->cast(input(total_length), TENON_INT64);
    const ValueId missing = add({"Sub", {total, rewriter_->shape(input(past_key), 2, 3)}});
    const ValueId needed = add({"Max", {missing, zero}});
    return rewriter_->join({zero, input(query_lengths) ? needed : add({"Min", {needed, count_}})});
  }

  ValueId appended(Input past, ValueId pads, ValueId rows) {
    if (!input(past)) return rows;
    const ValueId buffer = add({"Pad", {input(past), pads, ValueId(), rewriter_->list({2})}});
    return add({"TensorScatter", {buffer, rows, starts_}});
  }

  ValueId attend(ValueId queries, ValueId keys, ValueId values) {
    const int64_t is_causal = rewriter_->take_integer("causal", 1);
    // A causal mask hides the padding, and must end where the padding does.
    const ValueId lengths = is_causal != 0 ? add({"Add", {starts_, count_}}) : ends_;
    NewNode attention{.op = "Attention",
                      .inputs = {queries, keys, values, input(attention_bias), {}, {}, lengths},
                      .attributes = {{"is_causal", is_causal},
                                     {"softcap", rewriter_->take<float>("softcap").value_or(0)}},
                      .version = newest_opset};
    if (const float scale = rewriter_->take<float>("scale").value_or(0); scale != 0)
      attention.attributes.push_back({"scale", scale});
    // This window counts the query's own position, and the standard one does not.
    if (const int64_t window = rewriter_->take_integer("local_window_size", -1); window > 0)
      attention.attributes.push_back({"left_window_size", window - 1});
    const bool is_smooth = rewriter_->take_integer("smooth_softmax", 0) == 1;
    return is_smooth || input(head_sink) ? with_sinks(std::move(attention))
                                         : add(std::move(attention));
  }

  // Adding exp(sink) to the softmax's denominator scales a row by sigmoid(logsumexp - sink).
  ValueId with_sinks(NewNode attention) {
    constexpr int64_t masked_scores = 2;
    attention.attributes.push_back({"qk_matmul_output_mode", masked_scores});
    const Values outputs = rewriter_->add(std::move(attention), 4);
    ValueId margin = add({"ReduceLogSumExp", {outputs[3], rewriter_->list({3})}});
    if (input(head_sink))
      margin =
          add({"Sub", {margin, add({"Unsqueeze", {input(head_sink), rewriter_->list({1, 2})}})}});
    return add({"Mul", {outputs[0], add({"Sigmoid", {margin}})}});
  }

  Rewriter* rewriter_;
  int64_t heads_;
  int64_t groups_;
  ValueId count_;  // The number of new tokens, with their padding.
  ValueId starts_,
      ends_;  // Each sample's length before them, and after those that are not padding.
  std::optional<Attributes> rotary_;
  ValueId positions_;
};

constexpr Adapter decoder_adapters[] = {
    {"GroupQueryAttention", [](Rewriter& rewriter) { GroupQueryAttention(rewriter).lower(); }},
    {"RotaryEmbedding", rotary_embedding},
};

}  // namespace

void lower_decoder(Rewriter& rewriter) { adapt(rewriter, decoder_adapters); }

}  // namespace tenon::onnx
