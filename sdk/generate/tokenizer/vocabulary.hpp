#pragma once

#include <tenon/cpp/result.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::generate {

using TokenId = int32_t;
using TokenIds = std::vector<TokenId>;

/// Maps tokens to ids and back. All the tokens share one string, which keeps loading fast.
class Vocabulary {
 public:
  static constexpr int64_t max_id = (1 << 22) - 1;

  void reserve(size_t count);
  /// If the token or the id is already present, the later one wins.
  Status add(std::string_view token, int64_t id);

  std::optional<TokenId> find(std::string_view token) const;
  /// Speeds up a later `find` or `add` of the token. Loading mostly waits for memory.
  void prefetch(std::string_view token) const;
  /// Empty if no token has this id.
  std::string_view token(TokenId id) const;
  /// The number of distinct tokens.
  size_t size() const { return size_; }

 private:
  struct Slot {
    uint64_t key = 0;  ///< A short token itself, so that finding it reads nothing else, or a hash.
    uint32_t entry = 0;  ///< Counts the tokens in `pool_`, from 1. 0 marks a free slot.
    TokenId id = 0;
  };

  std::string_view text_of(uint32_t entry) const {
    return {pool_.data() + ends_[entry], ends_[entry + 1] - ends_[entry]};
  }
  size_t first_slot(uint64_t key) const;
  size_t slot_of(uint64_t key, std::string_view token) const;

  std::string pool_;
  std::vector<uint32_t> ends_{0, 0};  ///< Of the tokens in `pool_`, after an empty one.
  std::vector<uint32_t> entry_of_id_;
  std::vector<Slot> slots_ = std::vector<Slot>(16);  ///< A hash table with linear probing.
  size_t size_ = 0;
};

}  // namespace tenon::generate
