#include "import/decoder.hpp"

#include <cmath>

#include "import/hyperparameters.hpp"
#include "import/layers.hpp"

namespace tenon::gguf {
namespace {

// Values between layers are [1, tokens, width].
class DecoderBuilder {
 public:
  DecoderBuilder(const ModelFile& file, Builder builder, const Hyperparameters& model)
      : builder_(builder), layers_(file, builder), model_(model) {}

  Status build() {
    const TensorType tokens{TENON_INT64, {1, TENON_OPEN_DIM}, {"", "sequence_length"}};
    TENON_TRY_ASSIGN(const ValueId ids, builder_.add_input("input_ids", tokens));
    TENON_TRY_ASSIGN(const ValueId positions, builder_.add_input("position_ids", tokens));
    TENON_TRY(add_rotations(positions));
    TENON_TRY_ASSIGN(const ValueId logits, predict(ids));
    TENON_TRY(builder_.add_output("logits", logits));
    for (const ValueId present : presents_) TENON_TRY(builder_.add_output("", present));
    return layers_.check_all_used();
  }

 private:
  Result<ValueId> predict(ValueId ids) {
    TENON_TRY_ASSIGN(const int64_t vocabulary, layers_.rows("token_embd"));
    const Dims table{vocabulary, model_.width};
    TENON_TRY_ASSIGN(ValueId x, layers_.embedding("token_embd", table, ids));
    for (int64_t layer = 0; layer < model_.layers; ++layer) {
      TENON_TRY_ASSIGN(x, attention_block(layer, x));
      TENON_TRY_ASSIGN(x, feed_forward_block(layer, x));
    }
    TENON_TRY_ASSIGN(x, normalized("output_norm", model_.width, x));
    return layers_.linear("output", table, x, "token_embd");
  }

  // The angles are computed for each run's positions, since a table for the whole context can be
  // as large as a small model.
  Status add_rotations(ValueId positions) {
    const int64_t pairs = model_.head_size / 2;
    std::vector<float> speeds;
    for (int64_t pair = 0; pair < pairs; ++pair) {
      const double exponent = -static_cast<double>(pair) / static_cast<double>(pairs);
      speeds.push_back(
          static_cast<float>(std::pow(model_.rope_base, exponent) / model_.rope_factor));
    }
    TENON_TRY_ASSIGN(ValueId frequencies, builder_.constant(speeds));
    if (layers_.has("rope_freqs")) {
      TENON_TRY_ASSIGN(const ValueId factors, layers_.vector("rope_freqs.weight", pairs));
      TENON_TRY_ASSIGN(frequencies, layers_.add("rope_freqs", {"Div", {frequencies, factors}}));
    }
    TENON_TRY_ASSIGN(ValueId x, reshaped("rope/column", positions, {1, -1, 1}));
    TENON_TRY_ASSIGN(x, layers_.add("rope/float", {"Cast", {x}, {{"to", int64_t{TENON_FLOAT32}}}}));
    TENON_TRY_ASSIGN(x, layers_.add("rope/angles", {"Mul", {x, frequencies}}));
    TENON_TRY_ASSIGN(cos_, layers_.add("rope/cos", {"Cos", {x}}));
    TENON_TRY_ASSIGN(sin_, layers_.add("rope/sin", {"Sin", {x}}));
    return {};
  }

  Result<ValueId> attention_block(int64_t layer, ValueId residual) {
    const std::string name = concat("blk.", layer, ".attn");
    const int64_t groups = model_.key_value_heads;
    TENON_TRY_ASSIGN(const ValueId x, normalized(name + "_norm", model_.width, residual));
    TENON_TRY_ASSIGN(const ValueId q, rotated_heads(name + "_q", model_.heads, x));
    TENON_TRY_ASSIGN(const ValueId k, rotated_heads(name + "_k", groups, x));
    TENON_TRY_ASSIGN(const ValueId v, projected_heads(name + "_v", groups, x));
    TENON_TRY_ASSIGN(ValueId y, cached_attention(name, layer, {q, k, v}));
    TENON_TRY_ASSIGN(
        y, layers_.linear(name + "_output", {model_.width, model_.heads * model_.head_size}, y));
    return layers_.add(name + "/residual", {"Add", {y, residual}});
  }

  Result<ValueId> cached_attention(const std::string& name, int64_t layer,
                                   const std::vector<ValueId>& projections) {
    NewNode attention{.op = "Attention",
                      .inputs = projections,
                      .attributes = {{"q_num_heads", model_.heads},
                                     {"kv_num_heads", model_.key_value_heads},
                                     {"is_causal", int64_t{1}}},
                      .name = name};
    attention.inputs.emplace_back();  // No mask.
    const TensorType cache{TENON_FLOAT32,
                           {1, model_.key_value_heads, TENON_OPEN_DIM, model_.head_size},
                           {"", "", "past_sequence_length", ""}};
    for (const char* part : {".key", ".value"}) {
      TENON_TRY_ASSIGN(attention.inputs.emplace_back(),
                       builder_.add_input(concat("past_key_values.", layer, part), cache));
      attention.outputs.push_back({concat("present.", layer, part)});
    }
    TENON_TRY_ASSIGN(const auto outputs, builder_.add_node(attention));
    presents_.insert(presents_.end(), {outputs[1], outputs[2]});
    return outputs[0];
  }

  Result<ValueId> projected_heads(const std::string& name, int64_t heads, ValueId x) {
    return layers_.linear(name, {heads * model_.head_size, model_.width}, x);
  }

  Result<ValueId> rotated_heads(const std::string& name, int64_t heads, ValueId x) {
    const int64_t size = model_.head_size;
    TENON_TRY_ASSIGN(x, projected_heads(name, heads, x));
    if (model_.architecture.normalizes_heads) {
      TENON_TRY_ASSIGN(x, reshaped(name + "/heads", x, {0, 0, heads, size}));
      TENON_TRY_ASSIGN(x, normalized(name + "_norm", size, x));
      TENON_TRY_ASSIGN(x, reshaped(name + "/rows", x, {0, 0, heads * size}));
    }
    const Attributes attributes{{"num_heads", heads},
                                {"interleaved", int64_t{model_.architecture.is_interleaved}}};
    return layers_.add(name + "/rope", {"RotaryEmbedding", {x, cos_, sin_}, attributes});
  }

  Result<ValueId> feed_forward_block(int64_t layer, ValueId residual) {
    const std::string name = concat("blk.", layer, ".ffn");
    const int64_t width = model_.width;
    const int64_t inner = model_.feed_forward_width;
    TENON_TRY_ASSIGN(ValueId x, normalized(name + "_norm", width, residual));
    TENON_TRY_ASSIGN(ValueId gate, layers_.linear(name + "_gate", {inner, width}, x));
    TENON_TRY_ASSIGN(gate, layers_.add(name + "/swish", {"Swish", {gate}}));
    TENON_TRY_ASSIGN(x, layers_.linear(name + "_up", {inner, width}, x));
    TENON_TRY_ASSIGN(x, layers_.add(name + "/gated", {"Mul", {gate, x}}));
    TENON_TRY_ASSIGN(x, layers_.linear(name + "_down", {width, inner}, x));
    return layers_.add(name + "/residual", {"Add", {x, residual}});
  }

  Result<ValueId> normalized(const std::string& name, int64_t size, ValueId x) {
    TENON_TRY_ASSIGN(const ValueId scale, layers_.vector(name + ".weight", size));
    return layers_.add(name, {"RMSNormalization", {x, scale}, {{"epsilon", model_.epsilon}}});
  }

  Result<ValueId> reshaped(const std::string& name, ValueId x, const Dims& dims) const {
    TENON_TRY_ASSIGN(const ValueId shape, builder_.constant(dims));
    return layers_.add(name, {"Reshape", {x, shape}});
  }

  Builder builder_;
  Layers layers_;
  Hyperparameters model_;
  ValueId cos_, sin_;  // [1, tokens, head size / 2]
  std::vector<ValueId> presents_;
};

}  // namespace

Status add_decoder(const ModelFile& file, Builder builder) {
  TENON_TRY_ASSIGN(const Hyperparameters model, Hyperparameters::read(file));
  return DecoderBuilder(file, builder, model).build();
}

}  // namespace tenon::gguf
