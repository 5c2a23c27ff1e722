#include "tokenizer/tokenizer.hpp"

namespace tenon::generate {
namespace {

/// A sequence of steps could otherwise grow the text exponentially. NFKC can need a factor of 11.
Status check_growth(size_t size, size_t original_size) {
  if (size <= 32 * original_size + 1024) return {};
  return invalid("the tokenizer's steps grow ", original_size, " bytes of text to ", size);
}

/// A token with a character outside the byte-level alphabet stands for itself.
void append_byte_level(std::string_view token, std::string& bytes) {
  const size_t size = bytes.size();
  for (std::string_view rest = token; !rest.empty();) {
    const Character character = first_character(rest);
    const std::optional<char> byte = byte_level_byte(character.code);
    if (!byte) {
      bytes.erase(size).append(token);
      return;
    }
    bytes += *byte;
    rest.remove_prefix(character.size);
  }
}

}  // namespace

Result<Tokenizer> Tokenizer::create(TokenizerSpec spec) {
  Tokenizer tokenizer;
  std::vector<AddedToken> added = std::move(spec.added_tokens);
  tokenizer.spec_ = std::move(spec);
  std::vector<AddedToken> raw;
  std::vector<AddedToken> normalized;
  for (AddedToken& token : added) {
    TENON_TRY(check_utf8(token.content).context("token ", token.id));
    tokenizer.added_ids_[token.content] = token.id;
    if (token.is_special) tokenizer.special_ids_.push_back(token.id);
    if (token.is_normalized) {
      TENON_TRY_ASSIGN(const Text content, tokenizer.normalize(Text(token.content)));
      token.content = content.view();
    }
    tokenizer.added_contents_[token.id] = token.content;
    (token.is_normalized ? normalized : raw).push_back(std::move(token));
  }
  std::ranges::sort(tokenizer.special_ids_);
  tokenizer.raw_tokens_ = AddedTokenMatcher(std::move(raw));
  tokenizer.normalized_tokens_ = AddedTokenMatcher(std::move(normalized));
  return tokenizer;
}

void Tokenizer::reserve_tokens_in(std::string_view chat_template) {
  raw_tokens_.reserve_tokens_in(chat_template);
  normalized_tokens_.reserve_tokens_in(chat_template);
}

Result<TokenIds> Tokenizer::encode(const Text& text, bool adds_special_tokens) const {
  TENON_TRY(check_utf8(text.view()));
  TokenIds ids = adds_special_tokens ? spec_.prefix : TokenIds();
  for (const auto& [start, size, id] : raw_tokens_.split(text)) {
    if (id) {
      ids.push_back(*id);
      continue;
    }
    TENON_TRY_ASSIGN(const Text normalized, normalize(text.substr(start, size)));
    TENON_TRY(encode_normalized(normalized, start == 0, ids));
  }
  if (adds_special_tokens) ids.insert(ids.end(), spec_.suffix.begin(), spec_.suffix.end());
  return ids;
}

Result<Text> Tokenizer::normalize(Text text) const {
  const size_t original_size = text.size();
  for (const Normalizer& normalizer : spec_.normalizers) {
    TENON_TRY_ASSIGN(text, normalizer(text));
    TENON_TRY(check_growth(text.size(), original_size));
  }
  return text;
}

Status Tokenizer::encode_normalized(const Text& text, bool starts_text, TokenIds& ids) const {
  for (const auto& [start, size, id] : normalized_tokens_.split(text)) {
    if (id) {
      ids.push_back(*id);
      continue;
    }
    TENON_TRY(
        encode_words({std::string(text.view().substr(start, size)), starts_text && start == 0},
                     text.origin(start, size) == Origin::program, ids));
  }
  return {};
}

Status Tokenizer::encode_words(Word text, bool allows_special, TokenIds& ids) const {
  const size_t original_size = text.text.size();
  Words words{std::move(text)};
  for (const PreTokenizer& pre_tokenizer : spec_.pre_tokenizers) {
    size_t size = 0;
    for (const Word& word : std::exchange(words, {})) TENON_TRY(pre_tokenizer(word, words));
    for (const Word& word : words) size += word.text.size();
    TENON_TRY(check_growth(size, original_size));
  }
  // Some vocabularies have merges that lead to a special token.
  const auto forbidden = allows_special ? std::span<const TokenId>() : special_ids_;
  for (const Word& word : words) spec_.bpe.encode(word.text, forbidden, ids);
  return {};
}

std::optional<TokenId> Tokenizer::find(std::string_view token) const {
  const auto added = added_ids_.find(token);
  return added == added_ids_.end() ? spec_.bpe.vocabulary.find(token) : added->second;
}

std::string_view Tokenizer::token(TokenId id) const {
  const auto added = added_contents_.find(id);
  return added == added_contents_.end() ? spec_.bpe.vocabulary.token(id) : added->second;
}

void Tokenizer::append_bytes(TokenId id, std::string& bytes) const {
  const TokenDecoding& decoding = spec_.decoding;
  const std::string_view text = token(id);
  if (decoding.separates_tokens && !text.empty()) bytes += ' ';
  if (const auto byte = decoding.has_byte_fallback ? fallback_byte(text) : std::nullopt) {
    bytes += *byte;
  } else if (decoding.is_byte_level && !added_contents_.contains(id)) {
    append_byte_level(text, bytes);
  } else if (!decoding.space.empty()) {
    append_replaced(text, decoding.space, " ", bytes);
  } else {
    bytes += text;
  }
}

TextStream::TextStream(const Tokenizer& tokenizer, bool starts_text, bool keeps_special_tokens)
    : tokenizer_(&tokenizer),
      strips_space_(starts_text && tokenizer.strips_first_space()),
      keeps_special_tokens_(keeps_special_tokens) {
  bytes_.reserve(256);  // So that decoding does not allocate.
}

void TextStream::add(TokenId id, std::string& text) {
  if (!keeps_special_tokens_ && tokenizer_->is_special(id)) return;
  bytes_.clear();
  tokenizer_->append_bytes(id, bytes_);
  if (bytes_.empty()) return;
  const bool strips = std::exchange(strips_space_, false) && bytes_.front() == ' ';
  characters_.add(std::string_view(bytes_).substr(strips ? 1 : 0), text);
}

}  // namespace tenon::generate
