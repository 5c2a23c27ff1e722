#pragma once

#include <tenon/cpp/runtime.hpp>

#include "model/chat_template.hpp"
#include "model/folder.hpp"
#include "tokenizer/tokenizer.hpp"

namespace tenon::generate {

/// A model's tokenizer with its chat template. It is immutable, so threads may share it.
struct TextCodec {
  Tokenizer tokenizer;
  /// A template that is absent or refused is an error only for a chat.
  Result<ChatTemplate> chat_template;
  std::optional<TokenId> eos{};

  static Result<TextCodec> from_folder(ModelFolder& folder,
                                       const std::string& file = "tokenizer.json");
  static Result<TextCodec> from_gguf(const Model& model);
  /// `target` is as in tenon_tokenizer_load.
  static Result<TextCodec> load(tenon_runtime* runtime, const std::string& target);

  Result<Text> render_chat(Span<const Message> messages, std::string_view variables) const;
};

Result<Model> load_model(tenon_runtime* runtime, const std::string& path);

}  // namespace tenon::generate
