#include "session/tiny_decoder.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace tenon::test {
namespace {

class DecoderBuilder : DecoderShape {
 public:
  explicit DecoderBuilder(const DecoderShape& shape) : DecoderShape(shape) {}

  Network build() && {
    tokens_ = net_.input({TENON_OPEN_DIM, TENON_OPEN_DIM}, TENON_INT64);
    mask_ = net_.input({TENON_OPEN_DIM, TENON_OPEN_DIM}, TENON_INT64);
    const ValueId embedding = net_.weights({vocabulary, width});
    ValueId x = op("Gather", {embedding, tokens_});
    for (int64_t layer = 0; layer < layers; ++layer) {
      const Dims cache{TENON_OPEN_DIM, kv_heads, TENON_OPEN_DIM, head_size};
      const std::array pasts{net_.input(cache), net_.input(cache)};
      if (layer == 0) count_positions(pasts[0]);
      x = op("Add", {x, project(attend(x, pasts), width)});
      const ValueId gate = project(x, width);
      x = op("Add", {x, op("Mul", {op("Mul", {gate, op("Sigmoid", {gate})}), project(x, width)})});
    }
    if (averages_cache) x = op("Add", {x, op("ReduceMean", {presents_[0]}, {{"keepdims", 0}})});
    net_.output(op("MatMul", {x, op("Transpose", {embedding})}));
    net_.outputs(presents_);
    return std::move(net_);
  }

 private:
  using Pair = std::array<ValueId, 2>;

  ValueId op(const std::string& name, std::vector<ValueId> inputs,
             Attributes attributes = {}) const {
    return net_.op(name, std::move(inputs), std::move(attributes));
  }
  ValueId list(const Dims& items) const { return net_.list(items); }
  ValueId join(std::vector<ValueId> parts, int64_t axis = 0) const {
    return op("Concat", std::move(parts), {{"axis", axis}});
  }
  ValueId dim(ValueId x, int64_t axis) const {
    return op("Gather", {op("Shape", {x}), list({axis})});
  }
  ValueId range(ValueId from, ValueId to) const {
    return op("Range", {op("Squeeze", {from}), op("Squeeze", {to}), op("Squeeze", {list({1})})});
  }
  ValueId swapped(ValueId x) const { return op("Transpose", {x}, {{"perm", Dims{0, 2, 1, 3}}}); }
  ValueId project(ValueId x, int64_t outputs) {
    return op("MatMul", {x, op("Mul", {net_.weights({width, outputs}), net_.number(0.2F)})});
  }
  ValueId by_head(ValueId x) const {
    return swapped(
        op("Reshape", {x, join({dim(tokens_, 0), dim(tokens_, 1), list({-1, head_size})})}));
  }
  ValueId flat(ValueId x) const {
    return op("Reshape", {swapped(x), join({dim(tokens_, 0), dim(tokens_, 1), list({-1})})});
  }

  void count_positions(ValueId past) {
    past_ =
        form == DecoderForm::scatter
            ? op("Sub", {op("ReduceSum", {mask_, list({1})}, {{"keepdims", 0}}), dim(tokens_, 1)})
            : dim(past, 2);
    total_ = op("Add", {past_, dim(tokens_, 1)});
    if (form == DecoderForm::attention) return;
    positions_ = op("Unsqueeze", {range(past_, total_), list({1})});
    const ValueId frequencies = net_.weights({head_size / 2});
    const ValueId all_positions = op("Unsqueeze", {range(list({0}), list({128})), list({1})});
    const ValueId rows = form == DecoderForm::scatter ? all_positions : positions_;
    const ValueId angles = op("Mul", {net_.cast(rows), frequencies});
    for (const size_t i : {0, 1}) {
      tables_[i] = op(i == 0 ? "Cos" : "Sin",
                      {form == DecoderForm::scatter ? angles : join({angles, angles}, -1)});
      if (!cuts_tables) continue;
      const ValueId cut = op("Slice", {constant_table(i), list({0}), total_});
      tables_[i] = op("Gather", {cut, range(past_, total_)});
    }
  }

  ValueId constant_table(size_t which) const {
    Floats items;
    for (int64_t i = 0; i < 128 * head_size; ++i) {
      const int64_t angle = i / head_size * (i % (head_size / 2));
      items.push_back(std::cos(0.3F * static_cast<float>(angle) + static_cast<float>(which)));
    }
    return net_.named("", {128, head_size}, items);
  }

  ValueId attend(ValueId x, const Pair& pasts) {
    const ValueId query = project(x, width);
    const Pair rows{project(x, kv_heads * head_size), project(x, kv_heads * head_size)};
    if (form == DecoderForm::scatter) return scatter_and_attend(query, rows, pasts);
    if (form == DecoderForm::spelt_out) return spell_out(query, rows, pasts);
    const auto outputs =
        net_.op_with_outputs(3, "Attention", {query, rows[0], rows[1], {}, pasts[0], pasts[1]},
                             {{"is_causal", 1},
                              {"q_num_heads", heads},
                              {"kv_num_heads", kv_heads},
                              {"softcap", softcap}});
    presents_.insert(presents_.end(), outputs.begin() + 1, outputs.end());
    return outputs[0];
  }

  ValueId scatter_and_attend(ValueId query, const Pair& rows, const Pair& pasts) {
    const auto rotate = [this](ValueId x) {
      return op("RotaryEmbedding", {x, tables_[0], tables_[1], op("Transpose", {positions_})});
    };
    const Pair updates{rotate(by_head(rows[0])), by_head(rows[1])};
    Pair caches;
    for (const size_t i : {0, 1}) {
      const ValueId pads = join({list({0}), op("Sub", {dim(mask_, 1), dim(pasts[i], 2)})});
      const ValueId padded = op("Pad", {pasts[i], pads, {}, list({2})});
      presents_.push_back(caches[i] = op("TensorScatter", {padded, updates[i], past_}));
    }
    return flat(op("Attention", {rotate(by_head(query)), caches[0], caches[1], {}, {}, {}, total_},
                   {{"is_causal", 1}, {"softcap", softcap}}));
  }

  ValueId rotated(ValueId x) const {
    const ValueId half = op("Div", {dim(x, 3), list({2})});
    const ValueId first = op("Slice", {x, list({0}), half, list({3})});
    const ValueId second = op("Slice", {x, half, list({INT64_MAX}), list({3})});
    const ValueId turned = join({op("Neg", {second}), first}, -1);
    return op("Add", {op("Mul", {x, tables_[0]}), op("Mul", {turned, tables_[1]})});
  }

  ValueId repeated(ValueId cache) const {
    const int64_t axis = interleaves_heads ? 1 : 2;
    Dims repeats(5, 1);
    repeats[axis] = heads / kv_heads;
    const ValueId wide = op("Expand", {op("Unsqueeze", {cache, list({axis})}), list(repeats)});
    return op("Reshape",
              {wide, join({dim(cache, 0), list({heads}), dim(cache, 2), dim(cache, 3)})});
  }

  ValueId masked(ValueId scores) const {
    const ValueId ages = op("Sub", {positions_, range(list({0}), total_)});
    const ValueId is_real = op("Cast", {mask_}, {{"to", int64_t{TENON_BOOL}}});
    ValueId is_seen = op("And", {op("GreaterOrEqual", {ages, list({-lookahead})}), is_real});
    if (window >= 0) is_seen = op("And", {is_seen, op("LessOrEqual", {ages, list({window})})});
    const ValueId lowest = net_.number(std::numeric_limits<float>::lowest());
    if (fills_scores) return op("Where", {is_seen, scores, lowest});
    return op("Add", {scores, op("Where", {is_seen, net_.number(0), lowest})});
  }

  ValueId spell_out(ValueId query, const Pair& rows, const Pair& pasts) {
    const ValueId keys = presents_.emplace_back(join({pasts[0], rotated(by_head(rows[0]))}, -2));
    const ValueId values = presents_.emplace_back(join({pasts[1], by_head(rows[1])}, -2));
    const ValueId columns = op("Transpose", {repeated(keys)}, {{"perm", Dims{0, 1, 3, 2}}});
    ValueId scores = op("MatMul", {op("Mul", {rotated(by_head(query)), net_.number(0.7F)}),
                                   op("Mul", {net_.number(0.8F), columns})});
    scores = op("Div", {scores, net_.number(1.5F)});
    if (const ValueId cap = net_.number(softcap); softcap > 0)
      scores = op("Mul", {op("Tanh", {op("Div", {scores, cap})}), cap});
    const ValueId weights = op("Softmax", {masked(scores)});
    const ValueId guarded = op("Where", {op("IsNaN", {weights}), net_.number(0), weights});
    return flat(op("MatMul", {guarded, repeated(values)}));
  }

  Network net_;
  ValueId tokens_, mask_, past_, total_, positions_;
  Pair tables_;  // Cosines and sines.
  std::vector<ValueId> presents_;
};

}  // namespace

Network tiny_decoder(const DecoderShape& shape) { return DecoderBuilder(shape).build(); }

SessionOptions cache_options(uint64_t capacity, std::vector<std::string> backends) {
  SessionOptions options{.backends = std::move(backends), .cache = {{capacity, "x1", "y0"}}};
  for (int64_t i = 0; i < 2 * DecoderShape::layers; ++i)
    options.feeds.push_back({concat("y", i + 1), concat("x", i + 2)});
  return options;
}

Dims some_tokens(int64_t count, int64_t seed) {
  Dims tokens;
  for (int64_t i = 0; i < count; ++i)
    tokens.push_back((i * i + 3 * i + seed) % DecoderShape::vocabulary);
  return tokens;
}

Floats whole_prompt_logits(const Network& decoder, const Dims& tokens) {
  const Dims dims{1, std::ssize(tokens)};
  Arrays inputs{{dims, {tokens.begin(), tokens.end()}}, {dims, Floats(tokens.size(), 1)}};
  inputs.resize(2 + 2 * DecoderShape::layers,
                {{1, DecoderShape::kv_heads, 0, DecoderShape::head_size}, {}});
  return run_on_reference(decoder, inputs)[0].items;
}

DecodingLoop::DecodingLoop(const Session& session)
    : bindings(must(Bindings::create(session))),
      length_input_(static_cast<uint32_t>(session.signature().inputs().size()) - 2) {}

Status DecodingLoop::run(int64_t length, Span<const int64_t> tokens, Span<const int64_t> rows) {
  const auto bind = [this](uint32_t input, Span<const int64_t> items, size_t rank) {
    const std::array<int64_t, 2> dims{1, std::ssize(items)};
    return bindings.set_input(input, TENON_INT64, {dims.data() + 2 - rank, rank}, items.data(),
                              items.size() * sizeof(int64_t));
  };
  TENON_TRY(bind(0, tokens, 2));
  TENON_TRY(bind(length_input_, {&length, 1}, 1));
  TENON_TRY(bind(length_input_ + 1, rows, 1));
  return bindings.run();
}

Floats DecodingLoop::logits(int64_t length, const Dims& tokens, int64_t count) {
  Dims rows(count < 0 ? tokens.size() : count);
  std::iota(rows.begin(), rows.end(), 0);
  must(run(length, tokens, rows));
  return output_of(bindings).items;
}

}  // namespace tenon::test
