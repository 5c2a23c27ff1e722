#include "base/utf8.hpp"

#include <utf8proc.h>

namespace tenon::generate {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

bool is_continuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80; }

/// Returns the size of the first character, or a negative number if it is ill-formed.
ptrdiff_t read_character(std::string_view text, int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
}

/// Whether more bytes could make a character of `start`. Only the second byte's range depends on
/// the first, and it includes 0x80 or 0xBF.
bool can_complete(const std::string& start) {
  int32_t code = 0;
  return read_character(start + "\x80\x80\x80", code) >= std::ssize(start) ||
         read_character(start + "\xBF\xBF\xBF", code) >= std::ssize(start);
}

}  // namespace

Status check_utf8(std::string_view text) {
  int32_t code = 0;
  for (size_t at = 0; at < text.size();) {
    const bool is_ascii = static_cast<uint8_t>(text[at]) < 0x80;
    const ptrdiff_t size = is_ascii ? 1 : read_character(text.substr(at), code);
    if (size < 0) return invalid("the byte at offset ", at, " is not valid UTF-8");
    at += static_cast<size_t>(size);
  }
  return {};
}

Character first_character(std::string_view text) {
  int32_t code = 0;
  const ptrdiff_t size = read_character(text, code);
  if (size <= 0) return {replacement_character, 1};
  return {static_cast<char32_t>(code), static_cast<size_t>(size)};
}

Character last_character(std::string_view text) {
  size_t start = text.size() - 1;
  while (start > 0 && is_continuation(text[start])) --start;
  return first_character(text.substr(start));
}

void append_utf8(std::string& text, char32_t code) {
  uint8_t bytes[4];
  const ptrdiff_t size = utf8proc_encode_char(static_cast<int32_t>(code), bytes);
  text.append(reinterpret_cast<const char*>(bytes), static_cast<size_t>(size));
}

bool is_white_space(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(static_cast<int32_t>(code));
  return (code >= '\t' && code <= '\r') || code == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

void Utf8Stream::add(std::string_view bytes, std::string& text) {
  for (const char byte : bytes) {
    if (!pending_.empty() && !can_complete(pending_ + byte)) finish(text);
    pending_ += byte;
    if (int32_t code = 0; read_character(pending_, code) > 0) {
      text += pending_;
      pending_.clear();
    } else if (!can_complete(pending_)) {
      finish(text);
    }
  }
}

void Utf8Stream::finish(std::string& text) {
  if (!pending_.empty()) append_utf8(text, replacement_character);
  pending_.clear();
}

}  // namespace tenon::generate
