#include "schedule/arena_plan.hpp"

#include <tuple>

#include "memory/planner.hpp"

namespace tenon::core {
namespace {

using Requests = std::vector<const MemoryRequest*>;

Result<> plan_arena(const ArenaId& id, const Requests& requests, std::string_view planner_name,
                    ArenaPlan& plan) {
  ArenaSize& arena = plan.arenas[id];
  uint64_t tail = 0;
  // A step's tensors are claimed before any that it is the last to use is released.
  std::vector<std::tuple<size_t, bool, size_t>> events;
  for (size_t i = 0; i < requests.size(); ++i) {
    arena.alignment = std::max(arena.alignment, requests[i]->alignment);
    tail = std::max(tail, requests[i]->readable_tail);
    events.emplace_back(requests[i]->first_step, false, i);
    events.emplace_back(requests[i]->last_step, true, i);
  }
  std::ranges::sort(events);

  TRY_ASSIGN(auto planner,
             MemoryPlannerFactory<TensorIndex>::create(planner_name, arena.alignment));
  for (const auto& [step, is_release, i] : events) {
    if (is_release) {
      planner.release(requests[i]->index);
    } else {
      planner.claim(requests[i]->index, requests[i]->size);
    }
  }
  const MemoryPlan<TensorIndex> planned = planner.plan();
  for (const auto& [index, offset] : planned.offsets) plan.regions[index] = {id, offset};
  // A tail is only read, so it may lie over other tensors; but not past the block.
  arena.size = planned.size + tail;
  arena.lower_bound = planned.lower_bound;
  return {};
}

}  // namespace

Result<ArenaPlan> plan_arenas(std::span<const MemoryRequest> requests, const Backends& backends,
                              std::string_view planner) {
  std::map<ArenaId, Requests> by_arena;
  ArenaPlan plan;
  for (const MemoryRequest& request : requests) {
    ArenaId id = request.arena;
    const SpaceInfo& space = backends[id.backend]->memory().spaces()[id.space];
    if (space.whole_blocks) id.block = by_arena.size();
    by_arena[id].push_back(&request);
    plan.arenas[id].alignment = std::max<uint64_t>(space.alignment, AlignedBytes::alignment);
  }
  for (const auto& [id, members] : by_arena) TRY(plan_arena(id, members, planner, plan));
  return plan;
}

bool Arenas::fits(const ArenaId& id, const ArenaSize& needed) const {
  const auto found = blocks_.find(id);
  return found != blocks_.end() && found->second.block.buffer.size >= needed.size &&
         found->second.alignment >= needed.alignment;
}

bool Arenas::fit(const ArenaPlan& plan) const {
  return std::ranges::all_of(plan.arenas,
                             [this](const auto& arena) { return fits(arena.first, arena.second); });
}

Result<> Arenas::grow(const ArenaPlan& plan, const Backends& backends) {
  for (const auto& [id, needed] : plan.arenas) {
    if (fits(id, needed)) continue;
    blocks_.erase(id);
    const BackendContext& backend = *backends[id.backend];
    auto block = backend.memory().allocate(id.space, needed.size, needed.alignment);
    if (!block)
      return while_doing(formatted("allocating the arena of backend '{}'", backend.name()),
                         block.error());
    blocks_[id] = {std::move(*block), needed.alignment};
  }
  return {};
}

}  // namespace tenon::core
