// The algorithms behind the planners. They see only sizes and lifetimes, so one copy serves every
// index type.
#pragma once

#include <span>

#include "base/result.hpp"

namespace tenon::core {

/// Live from tick `start` until just before tick `end`.
struct Lifetime {
  uint64_t size = 0;
  size_t start = 0;
  size_t end = 0;
  std::vector<uint32_t>
      extra_conflicts{};  ///< Later lifetimes that must not share its bytes all the same.
};
/// Sorted by `start`.
using Lifetimes = std::span<const Lifetime>;
using Offsets = std::vector<uint64_t>;

/// Gives each lifetime an offset, such that those live at the same tick do not overlap. Offsets are
/// sums of sizes, so they keep any alignment that all sizes have.
using Strategy = Offsets (*)(Lifetimes);

[[nodiscard]] Result<Strategy> find_strategy(std::string_view name);

/// The arena that the offsets need.
uint64_t arena_size(Lifetimes lifetimes, const Offsets& offsets);
/// The largest sum of live sizes at any tick, which no plan can beat.
uint64_t lower_bound(Lifetimes lifetimes);

}  // namespace tenon::core
