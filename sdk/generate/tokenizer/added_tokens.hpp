// Tokens that are found in the text as a whole, before BPE.
#pragma once

#include "base/text.hpp"
#include "tokenizer/vocabulary.hpp"

namespace tenon::generate {

struct AddedToken {
  std::string content;
  TokenId id = 0;
  bool is_special = false;     ///< A control token, which decoded text leaves out.
  bool is_normalized = false;  ///< Looked for after the normalizer, not before.
  bool is_single_word = false;
  bool strips_left = false;  ///< Takes the white space before it.
  bool strips_right = false;

  bool operator==(const AddedToken&) const = default;
};

class AddedTokenMatcher {
 public:
  /// A token and the text that it takes, or the text between two tokens.
  struct Segment {
    size_t start;
    size_t size;
    std::optional<TokenId> id;
  };

  AddedTokenMatcher() = default;
  explicit AddedTokenMatcher(std::vector<AddedToken> tokens);

  /// Stops users from writing the tokens that appear in a chat template. Some models do not mark
  /// all of their control tokens as special.
  void reserve_tokens_in(std::string_view chat_template);

  /// Finds the leftmost, longest tokens. Only Origin::program can write a special one.
  std::vector<Segment> split(const Text& text) const;

 private:
  struct Entry {
    AddedToken token;
    Origin least_trusted_writer;
  };

  const AddedToken* longest_at(const Text& text, size_t start) const;

  std::vector<Entry> entries_;  ///< Sorted by content.
};

}  // namespace tenon::generate
