#pragma once

#include <tenon/cpp/result.hpp>

#include <string>
#include <string_view>

namespace tenon::generate {

struct Character {
  char32_t code;
  size_t size;  ///< In bytes.
};

/// Fails, giving the offset of the first bad byte, unless `text` is UTF-8.
Status check_utf8(std::string_view text);

/// The first and last characters of `text`, which must be valid and not empty.
Character first_character(std::string_view text);
Character last_character(std::string_view text);

void append_utf8(std::string& text, char32_t code);

/// Unicode's White_Space property.
bool is_white_space(char32_t code);

/// The size in bytes of the run of characters that satisfy `matches` at the start of `text`.
size_t leading_size(std::string_view text, const auto& matches) {
  size_t size = 0;
  while (size < text.size()) {
    const Character next = first_character(text.substr(size));
    if (!matches(next.code)) break;
    size += next.size;
  }
  return size;
}

/// The same at its end.
size_t trailing_size(std::string_view text, const auto& matches) {
  size_t size = 0;
  while (size < text.size()) {
    const Character next = last_character(text.substr(0, text.size() - size));
    if (!matches(next.code)) break;
    size += next.size;
  }
  return size;
}

/// Turns bytes that arrive in pieces into whole characters. Ill-formed sequences become U+FFFD, as
/// the Unicode standard recommends.
class Utf8Stream {
 public:
  /// Appends the characters that `bytes` complete to `text`, and holds back an unfinished one.
  void add(std::string_view bytes, std::string& text);
  void finish(std::string& text);

 private:
  std::string pending_;
};

}  // namespace tenon::generate
