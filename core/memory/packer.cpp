#include "memory/packer.hpp"

#include <algorithm>

namespace tenon::core {

Packer::Packer(Lifetimes lifetimes) : lifetimes_(lifetimes), conflicts_(lifetimes.size()) {
  const auto first_after = [lifetimes](uint32_t index) -> size_t {
    return std::ranges::lower_bound(lifetimes.subspan(index + 1), lifetimes[index].end, {},
                                    &Lifetime::start) -
           lifetimes.begin();
  };
  for (uint32_t a = 0; a < lifetimes.size(); ++a)
    work_ += 1 + 2 * (first_after(a) - a - 1 + lifetimes[a].extra_conflicts.size());
  for (uint32_t a = 0; a < lifetimes.size(); ++a) {
    const auto add = [&](uint32_t b) {
      conflicts_[a].push_back(b);
      conflicts_[b].push_back(a);
    };
    const size_t end = is_conflict_heavy() ? 0 : first_after(a);
    for (uint32_t b = a + 1; b < end; ++b) add(b);
    std::ranges::for_each(lifetimes[a].extra_conflicts, add);
  }
}

Offsets Packer::pack(const Order& order) const {
  return is_conflict_heavy() ? pack_by_scanning(order) : pack_by_conflicts(order);
}

Offsets Packer::pack_by_conflicts(const Order& order) const {
  constexpr uint64_t unplaced = UINT64_MAX;
  Offsets offsets(lifetimes_.size(), unplaced);
  std::vector<std::pair<uint64_t, uint64_t>> taken;
  for (const uint32_t next : order) {
    taken.clear();
    for (const uint32_t other : conflicts_[next])
      if (offsets[other] != unplaced)
        taken.emplace_back(offsets[other], offsets[other] + lifetimes_[other].size);
    std::ranges::sort(taken);
    uint64_t offset = 0;
    for (const auto& [begin, end] : taken) {
      if (offset + lifetimes_[next].size <= begin) break;
      offset = std::max(offset, end);
    }
    offsets[next] = offset;
  }
  return offsets;
}

// Gives the same offsets as pack_by_conflicts by scanning all placed blocks. When most blocks
// conflict, that is cheaper than sorting each one's conflicts.
Offsets Packer::pack_by_scanning(const Order& order) const {
  struct Placed {
    uint64_t bottom, top;
    uint32_t start, end, index;
  };
  std::vector<Placed> placed;  // Sorted by `bottom`.
  Offsets offsets(lifetimes_.size());
  Order conflict_of(lifetimes_.size(), UINT32_MAX);
  for (const uint32_t next : order) {
    for (const uint32_t other : conflicts_[next]) conflict_of[other] = next;
    const uint64_t size = lifetimes_[next].size;
    const auto start = static_cast<uint32_t>(lifetimes_[next].start);
    const auto end = static_cast<uint32_t>(lifetimes_[next].end);
    uint64_t offset = 0;
    for (const Placed& other : placed) {
      if (offset + size <= other.bottom) break;
      // Branchless, because a branch here would be mispredicted half the time.
      const uint64_t conflicts =
          static_cast<uint64_t>(std::max(start, other.start) < std::min(end, other.end)) |
          static_cast<uint64_t>(conflict_of[other.index] == next);
      offset = std::max(offset, other.top * conflicts);
    }
    offsets[next] = offset;
    placed.insert(std::ranges::upper_bound(placed, offset, {}, &Placed::bottom),
                  {offset, offset + size, start, end, next});
  }
  return offsets;
}

}  // namespace tenon::core
