#pragma once

#include "model/text_codec.hpp"

namespace tenon::generate {

/// What a model's files say about how to run it. A size that they do not give is 0.
struct ModelConfig {
  uint64_t context_length = 0;
  int64_t cache_heads = 0;
  int64_t head_size = 0;
  TokenIds stop_tokens{};
  /// The graph's names for `input_ids`, `logits` and the like, where they differ.
  std::map<std::string, std::string, std::less<>> port_names{};
  /// Names of a cache's output and input, in which "%d" stands for the layer.
  std::vector<Feed> cache_names{};

  /// Reads genai_config.json, or config.json and generation_config.json.
  static Result<ModelConfig> from_folder(ModelFolder& folder);
  /// `tokenizer` may be null.
  static ModelConfig from_gguf(const Model& model, const Tokenizer* tokenizer);
};

}  // namespace tenon::generate
