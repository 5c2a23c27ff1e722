#include "tokenizer/pre_tokenizers.hpp"

#include <array>

#include "base/utf8.hpp"

namespace tenon::generate {
namespace {

/// Printable bytes stand for themselves, and the others take the characters from U+0100 in order.
struct ByteAlphabet {
  constexpr ByteAlphabet() {
    bytes.fill(-1);
    char32_t next = 256;
    for (char32_t byte = 0; byte < 256; ++byte) {
      const bool is_printable = (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
      codes[byte] = is_printable ? byte : next++;
      bytes[codes[byte]] = static_cast<int16_t>(byte);
    }
  }

  std::array<char32_t, 256> codes{};
  std::array<int16_t, 324> bytes{};
};
constexpr ByteAlphabet byte_alphabet;

/// Whether a segment continues the word of the one before it.
bool continues_word(SplitBehavior behavior, bool previous_is_match, bool is_match) {
  switch (behavior) {
    case SplitBehavior::merged_with_previous:
      return is_match && !previous_is_match;
    case SplitBehavior::merged_with_next:
      return previous_is_match && !is_match;
    case SplitBehavior::contiguous:
      return is_match == previous_is_match;
    default:
      return false;
  }
}

}  // namespace

PreTokenizer split_pre_tokenizer(Pattern pattern, SplitBehavior behavior, bool inverts) {
  return
      [pattern = std::move(pattern), behavior, inverts](const Word& word, Words& words) -> Status {
        TENON_TRY_ASSIGN(const auto segments, pattern.segments(word.text));
        bool previous_is_match = false;
        for (const auto& [start, size, matches] : segments) {
          const bool is_match = matches != inverts;
          if (start > 0 && continues_word(behavior, previous_is_match, is_match)) {
            words.back().text.append(word.text, start, size);
          } else if (!is_match || behavior != SplitBehavior::removed) {
            words.push_back({word.text.substr(start, size), word.starts_text && start == 0});
          }
          previous_is_match = is_match;
        }
        return {};
      };
}

PreTokenizer prefix_pre_tokenizer(std::string prefix, bool only_first) {
  return [prefix = std::move(prefix), only_first](const Word& word, Words& words) {
    const bool adds = (word.starts_text || !only_first) && !word.text.starts_with(prefix);
    words.push_back({adds ? prefix + word.text : word.text, word.starts_text});
    return Status();
  };
}

PreTokenizer replace_spaces_pre_tokenizer(std::string replacement) {
  return [replacement = std::move(replacement)](const Word& word, Words& words) {
    words.push_back({"", word.starts_text});
    append_replaced(word.text, " ", replacement, words.back().text);
    return Status();
  };
}

PreTokenizer byte_level_pre_tokenizer() {
  return [](const Word& word, Words& words) {
    words.push_back({"", word.starts_text});
    for (const char byte : word.text)
      append_utf8(words.back().text, byte_alphabet.codes[static_cast<uint8_t>(byte)]);
    return Status();
  };
}

std::optional<char> byte_level_byte(char32_t code) {
  if (code >= byte_alphabet.bytes.size() || byte_alphabet.bytes[code] < 0) return std::nullopt;
  return static_cast<char>(byte_alphabet.bytes[code]);
}

void append_replaced(std::string_view text, std::string_view from, std::string_view to,
                     std::string& result) {
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  result += text;
}

}  // namespace tenon::generate
