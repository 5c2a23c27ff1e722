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
  /// Empty if no token has this id.
  std::string_view token(TokenId id) const;
  /// The number of distinct tokens.
  size_t size() const { return size_; }
  /// One more than the largest id.
  size_t id_limit() const { return by_id_.size(); }

 private:
  struct Entry {
    uint32_t offset = 0;
    uint32_t size = 0;
    TokenId id = -1;
  };

  std::string_view text_of(const Entry& entry) const {
    return {pool_.data() + entry.offset, entry.size};
  }
  size_t slot_of(std::string_view token) const;

  std::string pool_;
  std::vector<Entry> by_id_;
  std::vector<Entry> slots_ = std::vector<Entry>(16);  ///< A hash table with linear probing.
  size_t size_ = 0;
};

}  // namespace tenon::generate
