// The arena planning algorithms. They see only sizes and lifetimes, so they need not be templates.
#pragma once

#include <span>

#include "base/result.hpp"

namespace tenon::core {

/// A block of memory that is live during the ticks [start, end).
struct Lifetime {
  uint64_t size = 0;
  size_t start = 0;
  size_t end = 0;
  /// Later lifetimes that must not share memory with this one, even after it has ended.
  std::vector<uint32_t> extra_conflicts{};
};
/// Must be sorted by `start`.
using Lifetimes = std::span<const Lifetime>;
using Offsets = std::vector<uint64_t>;

/// Gives each lifetime an offset, such that those live at the same tick do not overlap. Offsets are
/// sums of sizes, so they keep any alignment that all sizes have.
using Strategy = Offsets (*)(Lifetimes);

[[nodiscard]] Result<Strategy> find_strategy(std::string_view name);

uint64_t arena_size(Lifetimes lifetimes, const Offsets& offsets);
/// The largest sum of live sizes at any tick, which no plan can beat.
uint64_t lower_bound(Lifetimes lifetimes);

}  // namespace tenon::core
