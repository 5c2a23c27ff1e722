#include "tokenizer/bpe.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <queue>

#include "base/utf8.hpp"

namespace tenon::generate {
namespace {

std::string fallback_token(char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const auto value = static_cast<uint8_t>(byte);
  return {'<', '0', 'x', digits[value / 16], digits[value % 16], '>'};
}

class WordEncoder {
 public:
  WordEncoder(const Bpe& bpe, std::span<const TokenId> forbidden)
      : bpe_(bpe), forbidden_(forbidden) {}

  std::optional<TokenId> find(std::string_view token) const {
    const std::optional<TokenId> id = bpe_.vocabulary.find(token);
    return id && is_allowed(*id) ? id : std::nullopt;
  }

  void add_characters(std::string_view word) {
    symbols_.reserve(word.size());
    bool owes_unknown = false;
    while (!word.empty()) {
      const std::string_view character = word.substr(0, first_character(word).size);
      word.remove_prefix(character.size());
      const std::optional<TokenId> id = find(character);
      if (!id && bpe_.byte_fallback && add_bytes(character)) continue;
      if (owes_unknown && (id || !bpe_.fuses_unknown)) add(*bpe_.unknown);
      if (id) add(*id);
      owes_unknown = !id && bpe_.unknown;
    }
    if (owes_unknown) add(*bpe_.unknown);
  }

  void merge() {
    for (size_t at = 0; at < symbols_.size(); ++at) offer(at);
    while (!candidates_.empty()) {
      const auto [rank, at] = candidates_.top();
      candidates_.pop();
      // An earlier merge may have taken one of the pair.
      const Merges::Merge* merge = merge_at(at);
      if (!merge || merge->rank != rank) continue;
      Symbol& left = symbols_[at];
      Symbol& right = symbols_[left.next];
      left.id = merge->result;
      left.next = right.next;
      right.id = removed;
      if (left.next < symbols_.size()) symbols_[left.next].previous = at;
      offer(left.previous);
      offer(at);
    }
  }

  void append_to(TokenIds& ids) const {
    for (const Symbol& symbol : symbols_)
      if (symbol.id != removed) ids.push_back(symbol.id);
  }

 private:
  static constexpr TokenId removed = -1;

  /// A node of a linked list, whose ends link outside `symbols_`.
  struct Symbol {
    TokenId id;
    size_t previous;
    size_t next;
  };
  using Candidate = std::pair<uint32_t, size_t>;  // A merge's rank, and its left symbol.

  bool is_allowed(TokenId id) const { return !std::ranges::binary_search(forbidden_, id); }

  void add(TokenId id) { symbols_.push_back({id, symbols_.size() - 1, symbols_.size() + 1}); }

  bool add_bytes(std::string_view character) {
    const auto token_of = [this](char byte) { return bpe_.vocabulary.find(fallback_token(byte)); };
    if (!std::ranges::all_of(character, [&](char byte) { return token_of(byte).has_value(); }))
      return false;
    for (const char byte : character) add(*token_of(byte));
    return true;
  }

  const Merges::Merge* merge_at(size_t at) const {
    if (at >= symbols_.size() || symbols_[at].next >= symbols_.size()) return nullptr;
    const Merges::Merge* merge = bpe_.merges.find(symbols_[at].id, symbols_[symbols_[at].next].id);
    return merge && is_allowed(merge->result) ? merge : nullptr;
  }

  void offer(size_t at) {
    if (const Merges::Merge* merge = merge_at(at)) candidates_.emplace(merge->rank, at);
  }

  const Bpe& bpe_;
  std::span<const TokenId> forbidden_;
  std::vector<Symbol> symbols_;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates_;
};

}  // namespace

Merges::Merges(std::span<const Merge> merges) : slots_(std::bit_ceil(merges.size() * 3 / 2 + 1)) {
  for (const Merge& merge : merges) slots_[slot_of(merge.left, merge.right)] = merge;
}

const Merges::Merge* Merges::find(TokenId left, TokenId right) const {
  const Merge& merge = slots_[slot_of(left, right)];
  return merge.result < 0 ? nullptr : &merge;
}

size_t Merges::slot_of(TokenId left, TokenId right) const {
  const uint64_t pair = (static_cast<uint64_t>(left) << 24U) ^ static_cast<uint64_t>(right);
  const size_t mask = slots_.size() - 1;
  size_t slot = ((pair * 0x9E3779B97F4A7C15U) >> 36U) & mask;  // Fibonacci hashing.
  while (slots_[slot].result >= 0 && (slots_[slot].left != left || slots_[slot].right != right))
    slot = (slot + 1) & mask;
  return slot;
}

void MergeList::add(std::string_view left, std::string_view right) {
  for (const std::string_view token : {left, right}) cuts_.push_back((text_ += token).size());
}

Status MergeList::add(std::string_view pair) {
  const size_t space = pair.find(' ', 1);
  if (space == std::string_view::npos) return not_a_pair();
  add(pair.substr(0, space), pair.substr(space + 1));
  return {};
}

std::array<std::string_view, 3> MergeList::tokens_of(size_t rank) const {
  const auto between = [&](size_t first, size_t last) {
    return std::string_view(&text_[cuts_[2 * rank + first]], &text_[cuts_[2 * rank + last]]);
  };
  return {between(0, 1), between(1, 2), between(0, 2)};
}

Result<Merges> MergeList::resolve(const Vocabulary& vocabulary) const {
  std::vector<Merges::Merge> merges(size());
  for (size_t rank = 0; rank < size(); ++rank) {
    for (const std::string_view token : tokens_of(std::min(rank + 8, size() - 1)))
      vocabulary.prefetch(token);
    TokenId ids[3] = {};
    for (TokenId* id = ids; const std::string_view token : tokens_of(rank)) {
      const std::optional<TokenId> found = vocabulary.find(token);
      if (!found) return invalid("merge ", rank, " needs '", token, "', which is not a token");
      *id++ = *found;
    }
    merges[rank] = {ids[0], ids[1], ids[2], static_cast<uint32_t>(rank)};
  }
  return Merges(merges);
}

void Bpe::encode(std::string_view word, std::span<const TokenId> forbidden, TokenIds& ids) const {
  WordEncoder encoder(*this, forbidden);
  if (const auto whole = ignores_merges ? encoder.find(word) : std::nullopt) {
    ids.push_back(*whole);
    return;
  }
  encoder.add_characters(word);
  encoder.merge();
  encoder.append_to(ids);
}

std::optional<char> fallback_byte(std::string_view token) {
  if (token.size() != 6 || !token.starts_with("<0x") || !token.ends_with('>')) return std::nullopt;
  uint8_t byte = 0;
  if (std::from_chars(&token[3], &token[5], byte, 16).ptr != &token[5]) return std::nullopt;
  return static_cast<char>(byte);
}

}  // namespace tenon::generate
