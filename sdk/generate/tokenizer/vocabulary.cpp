#include "tokenizer/vocabulary.hpp"

#include <bit>

namespace tenon::generate {
namespace {

constexpr size_t max_short_token = 7;

/// A short token's key is its size followed by its bytes. Other keys have the top bit set.
uint64_t key_of(std::string_view token) {
  if (token.size() > max_short_token) return std::hash<std::string_view>()(token) | 1ULL << 63U;
  uint64_t key = token.size();
  for (const char byte : token) key = key << 8U | static_cast<uint8_t>(byte);
  return key;
}

}  // namespace

void Vocabulary::reserve(size_t count) {
  if (count + count / 3 < slots_.size()) return;
  for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * count))))
    if (slot.entry != 0) slots_[slot_of(slot.key, text_of(slot.entry))] = slot;
}

Status Vocabulary::add(std::string_view token, int64_t id) {
  if (id < 0 || id > max_id) return invalid("token id ", id, " is outside [0, ", max_id, ']');
  if (pool_.size() + token.size() > UINT32_MAX) return invalid("the tokens take over 4 GiB");
  reserve(size_ + 1);
  const auto entry = static_cast<uint32_t>(ends_.size() - 1);
  pool_ += token;
  ends_.push_back(static_cast<uint32_t>(pool_.size()));
  const uint64_t key = key_of(token);
  Slot& slot = slots_[slot_of(key, token)];
  if (slot.entry == 0) ++size_;
  slot = {key, entry, static_cast<TokenId>(id)};
  if (id >= std::ssize(entry_of_id_)) entry_of_id_.resize(static_cast<size_t>(id) + 1);
  entry_of_id_[static_cast<size_t>(id)] = entry;
  return {};
}

std::optional<TokenId> Vocabulary::find(std::string_view token) const {
  const Slot& slot = slots_[slot_of(key_of(token), token)];
  return slot.entry == 0 ? std::nullopt : std::optional(slot.id);
}

std::string_view Vocabulary::token(TokenId id) const {
  const bool is_listed = id >= 0 && id < std::ssize(entry_of_id_);
  return text_of(is_listed ? entry_of_id_[static_cast<size_t>(id)] : 0);
}

void Vocabulary::prefetch(std::string_view token) const {
  __builtin_prefetch(&slots_[first_slot(key_of(token))]);
}

size_t Vocabulary::first_slot(uint64_t key) const {
  return (key * 0x9E3779B97F4A7C15U) >> std::countl_zero(uint64_t{slots_.size() - 1});
}

size_t Vocabulary::slot_of(uint64_t key, std::string_view token) const {
  const auto holds_other = [&](const Slot& slot) {
    return slot.entry != 0 &&
           (slot.key != key || (token.size() > max_short_token && text_of(slot.entry) != token));
  };
  size_t at = first_slot(key);
  while (holds_other(slots_[at])) at = (at + 1) & (slots_.size() - 1);
  return at;
}

}  // namespace tenon::generate
