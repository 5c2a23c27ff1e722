// Byte-pair encoding of one word.
#pragma once

#include <array>
#include <span>

#include "tokenizer/vocabulary.hpp"

namespace tenon::generate {

/// Maps a pair of tokens to the token that they merge into.
class Merges {
 public:
  struct Merge {
    TokenId left = -1;
    TokenId right = -1;
    TokenId result = -1;
    uint32_t rank = 0;  ///< The lowest is applied first.
  };

  Merges() = default;
  /// If a pair is listed twice, the later one wins.
  explicit Merges(std::span<const Merge> merges);

  const Merge* find(TokenId left, TokenId right) const;

 private:
  size_t slot_of(TokenId left, TokenId right) const;

  std::vector<Merge> slots_ = std::vector<Merge>(1);  ///< A hash table with linear probing.
};

/// Merges as a file lists them, the first to be applied first.
class MergeList {
 public:
  void add(std::string_view left, std::string_view right);
  /// Takes two tokens with a space between them.
  Status add(std::string_view pair);
  /// The error for a next merge that is not a pair.
  Error not_a_pair() const { return invalid("merge ", size(), " is not two tokens"); }

  /// Each merge's tokens and their concatenation must be in the vocabulary.
  Result<Merges> resolve(const Vocabulary& vocabulary) const;

 private:
  size_t size() const { return cuts_.size() / 2; }
  std::array<std::string_view, 3> tokens_of(size_t rank) const;

  std::string text_;  ///< The tokens, end to end.
  std::vector<size_t> cuts_{0};
};

struct Bpe {
  Vocabulary vocabulary;
  Merges merges;
  /// Stands for a character that has no token. Without it, such a character is dropped.
  std::optional<TokenId> unknown;
  bool fuses_unknown = false;
  /// A character that has no token is written as byte tokens, such as "<0xE2>".
  bool byte_fallback = false;
  /// A word that is a token is not built up from its characters.
  bool ignores_merges = false;

  /// Appends the word's tokens, in O(n log n) time. No token in `forbidden`, a sorted list, is
  /// made from the word's characters.
  void encode(std::string_view word, std::span<const TokenId> forbidden, TokenIds& ids) const;
};

/// The byte that a token such as "<0xE2>" stands for.
std::optional<char> fallback_byte(std::string_view token);

}  // namespace tenon::generate
