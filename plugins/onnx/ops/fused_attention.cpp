// Decomposes the transformer blocks that ONNX Runtime's graph optimiser fuses: the embeddings of a
// BERT model, and attention.
#include "import/axes.hpp"
#include "ops/microsoft.hpp"

namespace tenon::onnx {
namespace {

// The range [0, length), where `length` is a scalar.
ValueId positions_below(Rewriter& rewriter, ValueId length) {
  return rewriter.add({"Range", {rewriter.index(0), length, rewriter.index(1)}});
}

// Either term may be absent.
ValueId sum_of_present(Rewriter& rewriter, ValueId a, ValueId b) {
  if (a && b) return rewriter.add({"Add", {a, b}});
  return a ? a : b;
}

// The number of tokens that each sample's mask keeps, or zeros if there is no mask.
ValueId token_counts(Rewriter& rewriter, ValueId ids, ValueId mask) {
  if (!mask)
    return rewriter.add({"Expand", {rewriter.list<int32_t>({0}), rewriter.shape(ids, 0, 1)}});
  const ValueId is_kept = rewriter.add({"Equal", {mask, rewriter.number_like(1, mask)}});
  return rewriter.add({"ReduceSum",
                       {rewriter.cast(is_kept, TENON_INT32), rewriter.list({1})},
                       {{"keepdims", int64_t{0}}}});
}

void embed_layer_normalization(Rewriter& rewriter) {
  enum Input : size_t {
    ids,
    segments,
    word_table,
    position_table,
    segment_table,
    gamma,
    beta,
    mask,
    positions
  };
  const auto rows = [&](Input table, ValueId indices) {
    return indices ? rewriter.add({"Gather", {rewriter.input(table), indices}}) : ValueId();
  };
  const ValueId tokens = rewriter.input(ids);
  const ValueId places = rewriter.input(positions)
                             ? rewriter.input(positions)
                             : positions_below(rewriter, length_of(rewriter, tokens, 1));
  const ValueId words = rows(word_table, tokens);
  const ValueId placed = sum_of_present(rewriter, words, rows(position_table, places));
  const ValueId sum =
      sum_of_present(rewriter, placed, rows(segment_table, rewriter.input(segments)));
  rewriter.replace_later_outputs({token_counts(rewriter, tokens, rewriter.input(mask)), sum});
  rewriter.replace({"LayerNormalization",
                    {sum, rewriter.input(gamma), rewriter.input(beta)},
                    {{"epsilon", rewriter.take<float>("epsilon").value_or(1e-12F)}}});
}

// The operands of either attention operator. Queries, keys and values are [batch, length, width],
// or all [batch, heads, length, size].
struct AttentionOperands {
  Values projections;
  ValueId mask, bias, past_key, past_value;
};

// A list of where each sample's keys end, which a list of where they start may follow.
ValueId keys_within_bounds(Rewriter& rewriter, const AttentionOperands& operands) {
  const ValueId keys = operands.projections[1];
  const ValueId batch = rewriter.shape(keys, 0, 1);
  const ValueId zeros = rewriter.add({"Expand", {rewriter.list({0}), batch}});
  const ValueId bounds = rewriter.join({rewriter.cast(operands.mask, TENON_INT64), zeros});
  const ValueId table = rewriter.add(
      rewriter.reshape_node(bounds, {rewriter.list({-1}), batch, rewriter.list({1, 1, 1})}));
  ValueId total = length_of(rewriter, keys, -2);
  if (operands.past_key)
    total = rewriter.add({"Add", {total, length_of(rewriter, operands.past_key, 2)}});
  const ValueId positions = positions_below(rewriter, total);
  const auto compared = [&](const char* op, int64_t row) {
    return rewriter.add({op, {positions, rewriter.add({"Gather", {table, rewriter.index(row)}})}});
  };
  return rewriter.add({"And", {compared("Less", 0), compared("GreaterOrEqual", 1)}});
}

// A masked key has a large but finite number added to its score.
ValueId mask_addend(Rewriter& rewriter, const AttentionOperands& operands) {
  const float filter = rewriter.take<float>("mask_filter_value").value_or(-10000);
  const ValueId mask = operands.mask;
  if (!mask) return {};
  const int64_t rank = rewriter.rank(mask).value_or(0);
  if (rank < 1 || rank > 3)
    rewriter.fail(unsupported("its mask must be known to have 1, 2 or 3 axes"));
  // A mask that is the same for every key changes nothing.
  if (rank == 2 && rewriter.dim(mask, 1) == 1) return {};
  ValueId is_kept;
  if (rank == 1) {
    is_kept = keys_within_bounds(rewriter, operands);
  } else {
    const ValueId flags = rewriter.add({"Greater", {mask, rewriter.number_like(0, mask)}});
    is_kept = rewriter.add({"Unsqueeze", {flags, rewriter.list(rank == 2 ? Dims{1, 2} : Dims{1})}});
  }
  return rewriter.add({"Where", {is_kept, rewriter.scalar(0), rewriter.scalar(filter)}});
}

// The standard Attention, whose later outputs are the present keys and values, and the scores.
NewNode standard_attention(Rewriter& rewriter, const AttentionOperands& operands) {
  const auto heads = rewriter.take_required<int64_t>("num_heads");
  NewNode attention{"Attention",
                    operands.projections,
                    {{"q_num_heads", heads},
                     {"kv_num_heads", heads},
                     {"is_causal", rewriter.take_integer("unidirectional", 0)}}};
  if (const float scale = rewriter.take<float>("scale").value_or(0); scale != 0)
    attention.attributes.push_back({"scale", scale});
  if (rewriter.node.outputs.size() > 3) {
    constexpr int64_t masked_scores = 2;
    attention.attributes.push_back({"qk_matmul_output_mode", masked_scores});
  }
  const ValueId addend = sum_of_present(rewriter, mask_addend(rewriter, operands), operands.bias);
  attention.inputs.insert(attention.inputs.end(), {addend, operands.past_key, operands.past_value});
  return attention;
}

// Attention with its projections, which share one weight matrix.
void projecting_attention(Rewriter& rewriter) {
  enum Input : size_t { x, weights, bias, mask, past, attention_bias };
  for (const char* option : {"do_rotary", "past_present_share_buffer"})
    if (rewriter.take_integer(option, 0) != 0)
      rewriter.fail(unsupported("its attribute '", option, "' is not supported"));
  const ValueId product = rewriter.add({"MatMul", {rewriter.input(x), rewriter.input(weights)}});
  NewNode split{
      "Split", {sum_of_present(rewriter, product, rewriter.input(bias))}, {{"axis", int64_t{2}}}};
  if (const auto widths = rewriter.take<Dims>("qkv_hidden_sizes"); widths && !widths->empty()) {
    split.inputs.push_back(rewriter.list(*widths));
  } else {
    split.attributes.push_back({"num_outputs", int64_t{3}});
  }
  const auto past_part = [&](int64_t index) {
    const ValueId both = rewriter.input(past);
    return both ? rewriter.add({"Gather", {both, rewriter.index(index)}}) : ValueId();
  };
  NewNode attention =
      standard_attention(rewriter, {rewriter.add(split, 3), rewriter.input(mask),
                                    rewriter.input(attention_bias), past_part(0), past_part(1)});
  if (rewriter.node.outputs.size() > 1) {
    const Values results = rewriter.add(attention, 3);
    rewriter.replace_later_outputs({stack(rewriter, {results[1], results[2]})});
    attention = {"Identity", {results[0]}};
  }
  rewriter.replace(std::move(attention));
}

// Splits [batch, length, heads, count, size] into `count` tensors of [batch, length, width].
Values unpack_projections(Rewriter& rewriter, ValueId packed, int64_t count) {
  const NewNode split{"Split", {packed}, {{"axis", int64_t{3}}, {"num_outputs", count}}};
  Values parts = rewriter.add(split, static_cast<size_t>(count));
  for (ValueId& part : parts) part = rewriter.add({"Reshape", {part, rewriter.list({0, 0, -1})}});
  return parts;
}

// The query, key and value, of which the first or the second may also hold those after it.
Values separate_projections(Rewriter& rewriter) {
  if (!rewriter.input(1)) return unpack_projections(rewriter, rewriter.input(0), 3);
  if (rewriter.input(2)) return {rewriter.input(0), rewriter.input(1), rewriter.input(2)};
  const Values pair = unpack_projections(rewriter, rewriter.input(1), 2);
  return {rewriter.input(0), pair[0], pair[1]};
}

void add_biases(Rewriter& rewriter, Values& projections, ValueId joined) {
  Values widths;
  for (const ValueId projection : projections) widths.push_back(rewriter.shape(projection, 2));
  const Values parts = rewriter.add({"Split", {joined, rewriter.join(widths)}}, 3);
  for (size_t i = 0; i < parts.size(); ++i)
    projections[i] = rewriter.add({"Add", {projections[i], parts[i]}});
}

// The keys and values are a decoder's cache of its encoder: [batch, heads, length, size], with
// their biases already added.
void cached_cross_attention(Rewriter& rewriter, AttentionOperands operands, ValueId bias) {
  if (rewriter.peek<int64_t>("unidirectional", 0) != 0 || operands.past_key)
    rewriter.fail(unsupported("a key of 4 axes is not supported with a past or 'unidirectional'"));
  ValueId& query = operands.projections[0];
  if (bias) {
    const ValueId own =
        rewriter.add({"Slice", {bias, rewriter.list({0}), rewriter.shape(query, 2)}});
    query = rewriter.add({"Add", {query, own}});
  }
  query = split_heads(rewriter, query, rewriter.peek<int64_t>("num_heads", 1));
  const size_t count = rewriter.node.outputs.size() > 3 ? 4 : 1;
  Values results = rewriter.add(standard_attention(rewriter, operands), count);
  results.resize(4);
  rewriter.replace_later_outputs({operands.projections[1], operands.projections[2], results[3]});
  rewriter.replace(merge_heads(rewriter, results[0]));
}

void multi_head_attention(Rewriter& rewriter) {
  enum Input : size_t {
    query,
    key,
    value,
    bias,
    mask,
    attention_bias,
    past_key,
    past_value,
    count
  };
  if (rewriter.node.inputs.size() > count)
    rewriter.fail(unsupported("a shared cache and beam search are not supported"));
  AttentionOperands operands{separate_projections(rewriter), rewriter.input(mask),
                             rewriter.input(attention_bias), rewriter.input(past_key),
                             rewriter.input(past_value)};
  if (rewriter.rank(rewriter.input(key)) == 4) {
    cached_cross_attention(rewriter, operands, rewriter.input(bias));
    return;
  }
  if (rewriter.input(bias)) add_biases(rewriter, operands.projections, rewriter.input(bias));
  rewriter.replace(standard_attention(rewriter, operands));
}

constexpr Adapter fused_attention_adapters[] = {
    {"Attention", projecting_attention},
    {"EmbedLayerNormalization", embed_layer_normalization},
    {"MultiHeadAttention", multi_head_attention},
};

}  // namespace

void lower_fused_attention(Rewriter& rewriter) { adapt(rewriter, fused_attention_adapters); }

}  // namespace tenon::onnx
