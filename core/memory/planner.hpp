#pragma once

#include <map>

#include "base/checked.hpp"
#include "memory/strategies.hpp"

namespace tenon::core {

template <class Index>
struct MemoryPlan {
  std::map<Index, uint64_t> offsets;
  uint64_t size = 0;
  uint64_t lower_bound = 0;  ///< The largest sum of live, aligned sizes at any step.
};

/// Assigns arena offsets to tensors. Call claim() and release() in execution order, then plan().
/// `Index` identifies a tensor, and can be any ordered type.
template <class Index>
class MemoryPlanner {
 public:
  /// `alignment` is a power of two.
  MemoryPlanner(Strategy strategy, uint64_t alignment)
      : strategy_(strategy), alignment_(alignment) {}

  /// Each index is claimed once. One that is never released lives to the end.
  void claim(const Index& index, uint64_t size) {
    claims_.emplace(index, lifetimes_.size());
    lifetimes_.push_back({align_up(size, alignment_), clock_++, UINT32_MAX});
  }
  void release(const Index& index) { lifetimes_[claims_.at(index)].end = clock_; }
  /// Forbids two claims, numbered in the order of the claim() calls, to share memory even though
  /// their lifetimes do not overlap. This is for branches that may run in parallel.
  void keep_apart(size_t earlier, size_t later) {
    lifetimes_[earlier].extra_conflicts.push_back(static_cast<uint32_t>(later));
  }

  MemoryPlan<Index> plan() const {
    const Offsets offsets = strategy_(lifetimes_);
    MemoryPlan<Index> result{{}, arena_size(lifetimes_, offsets), lower_bound(lifetimes_)};
    for (const auto& [index, claim] : claims_)
      result.offsets.emplace_hint(result.offsets.end(), index, offsets[claim]);
    return result;
  }

 private:
  Strategy strategy_;
  uint64_t alignment_;
  std::map<Index, size_t> claims_;
  std::vector<Lifetime> lifetimes_;
  size_t clock_ = 0;
};

template <class Index>
struct MemoryPlannerFactory {
  /// - "bump" never reuses memory.
  /// - "first_fit" takes the first gap among the live blocks.
  /// - "wic" places the largest first, each at the lowest offset clear of its conflicts.
  /// - "best" tries several orders and refines the best. It is never worse than the others.
  [[nodiscard]] static Result<MemoryPlanner<Index>> create(std::string_view name,
                                                           uint64_t alignment) {
    TRY_ASSIGN(const Strategy strategy, find_strategy(name));
    return MemoryPlanner<Index>(strategy, alignment);
  }
};

}  // namespace tenon::core
