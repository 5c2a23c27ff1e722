// The steps that split text into words, each of which BPE encodes alone.
#pragma once

#include <functional>
#include <optional>

#include "tokenizer/pattern.hpp"

namespace tenon::generate {

struct Word {
  std::string text;  ///< Never empty.
  bool starts_text;
};
using Words = std::vector<Word>;

/// Appends the words that one word becomes.
using PreTokenizer = std::function<Status(const Word& word, Words& words)>;

/// What a split does with the text that its pattern matches.
enum class SplitBehavior { removed, isolated, merged_with_previous, merged_with_next, contiguous };

PreTokenizer split_pre_tokenizer(Pattern pattern, SplitBehavior behavior = SplitBehavior::isolated,
                                 bool inverts = false);

/// Hugging Face finds digits by Unicode 17, a version after that of its regular expressions.
inline constexpr std::string_view digit_regex =
    "[\\p{N}\U00011DE0-\U00011DE9\U00016FF4-\U00016FF6]";
inline constexpr std::string_view gpt2_regex =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

/// Puts `prefix` before each word that lacks it, or only before the text's first.
PreTokenizer prefix_pre_tokenizer(std::string prefix, bool only_first);
PreTokenizer replace_spaces_pre_tokenizer(std::string replacement);

/// Writes each byte as a printable character, the alphabet of byte-level BPE.
PreTokenizer byte_level_pre_tokenizer();
/// The byte that a character of that alphabet stands for.
std::optional<char> byte_level_byte(char32_t code);

/// Appends `text` to `result`, with each `from`, which must not be empty, replaced by `to`.
void append_replaced(std::string_view text, std::string_view from, std::string_view to,
                     std::string& result);

}  // namespace tenon::generate
