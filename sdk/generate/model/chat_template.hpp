#pragma once

#include <map>

#include "jinja/template.hpp"

namespace tenon::generate {

struct Message {
  std::string_view role;
  std::string_view content;
};

/// A Jinja template, and the variables that Hugging Face gives it.
class ChatTemplate {
 public:
  /// Such as `bos_token`, by name.
  using SpecialTokens = std::map<std::string, std::string>;

  static Result<ChatTemplate> compile(std::string_view source, SpecialTokens special_tokens);

  /// `variables` is the text of a JSON object, or empty.
  Result<Text> render(Span<const Message> messages, std::string_view variables) const;

 private:
  jinja::Template template_;
  SpecialTokens special_tokens_;
};

}  // namespace tenon::generate
