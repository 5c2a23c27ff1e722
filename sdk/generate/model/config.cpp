#include "model/config.hpp"

#include "tokenizer/tokenizer_gguf.hpp"

namespace tenon::generate {
namespace {

/// The first of `keys` that holds a positive integer, or 0.
int64_t size_at(const Json& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys)
    if (const Json& size = member(object, key); size.is_number_unsigned() && size <= INT32_MAX)
      return size.get<int64_t>();
  return 0;
}

/// `eos_token_id` is one id or a list.
Result<TokenIds> stop_tokens_in(const Json& object) {
  TokenIds ids;
  for (const Json& id : member(object, "eos_token_id")) {
    if (!id.is_number_integer()) return invalid("'eos_token_id' must be an id or a list of ids");
    ids.push_back(id.get<TokenId>());
  }
  return ids;
}

Result<ModelConfig> read_genai_config(const Json& model) {
  const Json& decoder = member(model, "decoder");
  ModelConfig config{static_cast<uint64_t>(size_at(model, {"context_length"})),
                     size_at(decoder, {"num_key_value_heads"}), size_at(decoder, {"head_size"})};
  TENON_TRY_ASSIGN(config.stop_tokens, stop_tokens_in(model).context("genai_config.json"));
  for (const char* side : {"inputs", "outputs"})
    for (const auto& [role, name] : member(decoder, side).items())
      if (name.is_string()) config.port_names[role] = name.get<std::string>();
  for (const auto& [role, name] : config.port_names)
    if (role.starts_with("past"))
      if (const auto output = config.port_names.find("present" + role.substr(4));
          output != config.port_names.end())
        config.cache_names.push_back({output->second, name});
  return config;
}

Result<ModelConfig> read_transformers_config(const Json& file, const Json& generation) {
  const Json& model = file.contains("text_config") ? file.at("text_config") : file;
  const int64_t heads = size_at(model, {"num_attention_heads", "n_head"});
  ModelConfig config{static_cast<uint64_t>(
                         size_at(model, {"max_position_embeddings", "n_positions", "max_seq_len"})),
                     size_at(model, {"num_key_value_heads", "num_attention_heads", "n_head"}),
                     size_at(model, {"head_dim"})};
  if (config.head_size == 0 && heads > 0)
    config.head_size = size_at(model, {"hidden_size", "n_embd"}) / heads;
  TENON_TRY_ASSIGN(config.stop_tokens,
                   stop_tokens_in(generation).context("generation_config.json"));
  if (config.stop_tokens.empty()) {
    TENON_TRY_ASSIGN(config.stop_tokens, stop_tokens_in(file).context("config.json"));
  }
  return config;
}

}  // namespace

Result<ModelConfig> ModelConfig::from_folder(ModelFolder& folder) {
  TENON_TRY_ASSIGN(const Json genai, folder.read_json("genai_config.json"));
  if (!genai.is_null()) return read_genai_config(member(genai, "model"));
  TENON_TRY_ASSIGN(const Json config, folder.read_json("config.json"));
  TENON_TRY_ASSIGN(const Json generation, folder.read_json("generation_config.json"));
  return read_transformers_config(config, generation);
}

ModelConfig ModelConfig::from_gguf(const Model& model, const Tokenizer* tokenizer) {
  const std::string_view architecture = model.metadata("general.architecture").text();
  const int64_t length = model.metadata(concat(architecture, ".context_length")).integer();
  ModelConfig config{static_cast<uint64_t>(std::clamp<int64_t>(length, 0, INT32_MAX))};
  const auto add = [&ids = config.stop_tokens](std::optional<TokenId> id) {
    if (id && std::ranges::count(ids, *id) == 0) ids.push_back(*id);
  };
  for (const char* role : {"eos", "eot", "eom"}) add(gguf_token_id(model, role));
  // Converters keep only one of a model's stop tokens, so the others are known by their text.
  for (const char* text : {"<|endoftext|>", "<|end_of_text|>", "<|im_end|>", "<|eot_id|>",
                           "<|eom_id|>", "<|end|>", "<end_of_turn>"})
    if (const auto id = tokenizer ? tokenizer->find(text) : std::nullopt;
        id && tokenizer->is_special(*id))
      add(id);
  return config;
}

}  // namespace tenon::generate
