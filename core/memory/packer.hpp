#pragma once

#include "memory/strategies.hpp"

namespace tenon::core {

/// Positions in a list of lifetimes.
using Order = std::vector<uint32_t>;

/// Places lifetimes one by one, each at the lowest offset clear of those that it conflicts with.
class Packer {
 public:
  /// The most conflicts that are worth listing.
  static constexpr size_t max_listed_conflicts = 1'000'000;

  explicit Packer(Lifetimes lifetimes);

  Offsets pack(const Order& order) const;

  /// Whether so many lifetimes overlap that their conflicts are not listed.
  bool is_conflict_heavy() const { return work_ > max_listed_conflicts; }
  const Order& conflicts(uint32_t index) const { return conflicts_[index]; }
  /// Roughly what one pack() costs.
  size_t work() const { return work_; }

 private:
  Offsets pack_by_conflicts(const Order& order) const;
  Offsets pack_by_scanning(const Order& order) const;

  Lifetimes lifetimes_;
  std::vector<Order> conflicts_;  ///< Only the rivals, if it is crowded.
  size_t work_ = 0;
};

}  // namespace tenon::core
