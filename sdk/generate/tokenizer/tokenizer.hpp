// Turns text into token ids and back, by the steps of Hugging Face's tokenizers library.
#pragma once

#include <map>

#include "base/utf8.hpp"
#include "tokenizer/added_tokens.hpp"
#include "tokenizer/bpe.hpp"
#include "tokenizer/normalizers.hpp"
#include "tokenizer/pre_tokenizers.hpp"

namespace tenon::generate {

/// SentencePiece writes a space as U+2581.
inline constexpr std::string_view space_symbol = "\xE2\x96\x81";

/// How tokens are turned back into bytes.
struct TokenDecoding {
  bool is_byte_level = false;
  bool has_byte_fallback = false;
  std::string space{};              ///< What stands for a space in a token, if anything does.
  bool separates_tokens = false;    ///< Each token is preceded by a space.
  bool strips_first_space = false;  ///< Encoding put a space before the text.
};

/// What a file says about a tokenizer.
struct TokenizerSpec {
  std::vector<AddedToken> added_tokens;
  std::vector<Normalizer> normalizers;
  std::vector<PreTokenizer> pre_tokenizers;
  Bpe bpe;
  TokenIds prefix;  ///< The special tokens that go around a text, such as BOS.
  TokenIds suffix;
  TokenDecoding decoding;
};

class Tokenizer {
 public:
  static Result<Tokenizer> create(TokenizerSpec spec);

  /// See AddedTokenMatcher::reserve_tokens_in.
  void reserve_tokens_in(std::string_view chat_template);

  Result<TokenIds> encode(const Text& text, bool adds_special_tokens) const;

  std::optional<TokenId> find(std::string_view token) const;
  /// The token as the vocabulary spells it. Empty if there is none.
  std::string_view token(TokenId id) const;
  bool is_special(TokenId id) const { return std::ranges::binary_search(special_ids_, id); }
  /// Appends the bytes that a token stands for, which may end inside a character.
  void append_bytes(TokenId id, std::string& bytes) const;
  bool strips_first_space() const { return spec_.decoding.strips_first_space; }

 private:
  Result<Text> normalize(Text text) const;
  Status encode_normalized(const Text& text, bool starts_text, TokenIds& ids) const;
  Status encode_words(Word text, bool allows_special, TokenIds& ids) const;

  TokenizerSpec spec_;
  AddedTokenMatcher raw_tokens_;
  AddedTokenMatcher normalized_tokens_;
  std::map<std::string, TokenId, std::less<>> added_ids_;
  std::map<TokenId, std::string> added_contents_;  ///< Normalised, for tokens that ask for it.
  TokenIds special_ids_;                           ///< Sorted.
};

/// Decodes tokens one at a time, and gives only whole characters.
class TextStream {
 public:
  /// `starts_text` is false if the tokens continue earlier ones.
  TextStream(const Tokenizer& tokenizer, bool starts_text, bool keeps_special_tokens = false);

  /// Appends the text that the token completes.
  void add(TokenId id, std::string& text);
  /// Appends U+FFFD if the last token ended inside a character.
  void finish(std::string& text) { characters_.finish(text); }

 private:
  const Tokenizer* tokenizer_;
  bool strips_space_;
  bool keeps_special_tokens_;
  std::string bytes_;
  Utf8Stream characters_;
};

}  // namespace tenon::generate
