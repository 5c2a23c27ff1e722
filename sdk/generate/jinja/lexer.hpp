#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::generate::jinja {

struct Token {
  enum class Type { data, open_output, open_tag, close, name, symbol, string, number, end };

  Type type;
  std::string text;  ///< A string's escapes are decoded.
  size_t line;
};

/// Applies white-space control, with `trim_blocks` and `lstrip_blocks` as Hugging Face sets them.
/// The last token is Type::end. Throws Fault.
std::vector<Token> lex(std::string_view source);

}  // namespace tenon::generate::jinja
