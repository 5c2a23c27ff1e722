#include "tokenizer/vocabulary.hpp"

#include <bit>

namespace tenon::generate {

void Vocabulary::reserve(size_t count) {
  if (2 * count <= slots_.size()) return;
  const auto old = std::exchange(slots_, std::vector<Entry>(std::bit_ceil(2 * count)));
  for (const Entry& entry : old)
    if (entry.id >= 0) slots_[slot_of(text_of(entry))] = entry;
}

Status Vocabulary::add(std::string_view token, int64_t id) {
  if (id < 0 || id > max_id) return invalid("token id ", id, " is outside [0, ", max_id, ']');
  if (pool_.size() + token.size() > UINT32_MAX) return invalid("the tokens take over 4 GiB");
  reserve(size_ + 1);
  const Entry entry{static_cast<uint32_t>(pool_.size()), static_cast<uint32_t>(token.size()),
                    static_cast<TokenId>(id)};
  pool_ += token;
  Entry& slot = slots_[slot_of(token)];
  if (slot.id < 0) ++size_;
  slot = entry;
  if (id >= std::ssize(by_id_)) by_id_.resize(static_cast<size_t>(id) + 1);
  by_id_[static_cast<size_t>(id)] = entry;
  return {};
}

std::optional<TokenId> Vocabulary::find(std::string_view token) const {
  const TokenId id = slots_[slot_of(token)].id;
  return id < 0 ? std::nullopt : std::optional(id);
}

std::string_view Vocabulary::token(TokenId id) const {
  return id >= 0 && id < std::ssize(by_id_) ? text_of(by_id_[static_cast<size_t>(id)]) : "";
}

size_t Vocabulary::slot_of(std::string_view token) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = std::hash<std::string_view>()(token) & mask;
  while (slots_[slot].id >= 0 && text_of(slots_[slot]) != token) slot = (slot + 1) & mask;
  return slot;
}

}  // namespace tenon::generate
