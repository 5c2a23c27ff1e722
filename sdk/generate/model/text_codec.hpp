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

  /// The tokenizer for the model `file`. `gguf` is that model if it is a GGUF file, or else null.
  /// A folder's tokenizer.json decides, except for a GGUF file that is itself the target: it is
  /// complete, and may lie among the files of other models.
  static Result<TextCodec> of_model(ModelFolder& folder, const std::string& file,
                                    const Model* gguf);
  /// `target` is as in tenon_tokenizer_load.
  static Result<TextCodec> load(tenon_runtime* runtime, const std::string& target);

  Result<Text> render_chat(Span<const Message> messages, std::string_view variables) const;
};

Result<Model> load_model(tenon_runtime* runtime, const std::string& path);

}  // namespace tenon::generate
