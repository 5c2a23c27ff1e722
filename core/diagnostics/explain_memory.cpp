#include "diagnostics/explain_memory.hpp"

#include <set>

namespace tenon::core {
namespace {

/// Adds up the memory that kernels use besides their operands.
struct KernelMemory {
  void add(const Engine& engine) {
    for (const Step& step : engine.program().steps)
      if (const auto* kernel = std::get_if<KernelStep>(&step)) add(kernel->kernel);
    if (!engine.last_plan()) return;
    for (const Task& task : engine.last_plan()->tasks())
      if (const auto* launch = std::get_if<Launch>(&task); launch && launch->executable)
        add(*launch->executable);
  }

  void add(const KernelObject& object) {
    held += object.held_bytes;
    uint64_t scratch = 0;
    for (const tenon_scratch_args& tensor : object.scratch) scratch += tensor.size;
    largest_scratch = std::max(largest_scratch, scratch);
    for (const auto& [bytes, was_found] : object.packed) {
      if (!seen.insert(bytes.get()).second) continue;
      packed += bytes->size();
      if (was_found) shared += bytes->size();
    }
  }

  std::set<const AlignedBytes*> seen;
  uint64_t packed = 0;
  uint64_t shared = 0;
  uint64_t held = 0;
  uint64_t largest_scratch = 0;
};

std::string space_name(const ArenaId& id, const Backends& backends) {
  return to_string(id.space == TENON_SPACE_HOST ? Location() : Location{id.backend, id.space},
                   backends);
}

void add_to(ArenaSize& sum, const ArenaSize& arena) {
  sum.size += arena.size;
  sum.lower_bound += arena.lower_bound;
}

Json size_json(const ArenaSize& arena) {
  return object({{"arena_bytes", arena.size}, {"lower_bound_bytes", arena.lower_bound}});
}

/// The size of the key-value caches in each memory space.
Json cache_spaces(const Backends& backends, std::span<const Engine* const> stages) {
  std::map<std::string, uint64_t> sizes;
  for (const Engine* stage : stages)
    for (const Slot& slot : stage->program().slots)
      if (slot.storage == Storage::resident)
        sizes[to_string(slot.where, backends)] +=
            byte_size(stage->program().graph->values[slot.value].type);
  Json spaces = Json::array();
  for (const auto& [name, size] : sizes)
    spaces.push_back(object({{"space", name}, {"bytes", size}}));
  return spaces;
}

/// Names a tensor's block after its first value, and a scratch block after its kernel's first node.
const std::string& block_name(const TensorIndex& index, const Plan& plan) {
  if (const SlotId slot = slot_of(index))
    return plan.graph().values[plan.program().slots[slot].value].name;
  const Step& step = plan.program().steps[std::get<LayerScopeTensorIndex>(index).step];
  return plan.graph().nodes[std::get<KernelStep>(step).group.nodes.front()].name;
}

/// Adds an entry per memory space. If a space has several allocations, they are shown end to end.
void add_arenas(const Plan& plan, size_t stage, const Backends& backends, Json& arenas) {
  struct Space {
    ArenaSize sum;
    size_t allocations = 0;
    Json blocks = Json::array();
  };
  std::map<std::string, Space> spaces;
  std::map<ArenaId, uint64_t> starts;
  for (const auto& [id, arena] : plan.memory().arenas) {
    Space& space = spaces[space_name(id, backends)];
    starts[id] = space.sum.size;
    add_to(space.sum, arena);
    ++space.allocations;
  }
  for (const auto& [index, region] : plan.memory().regions)
    spaces[space_name(region.arena, backends)].blocks.push_back(
        object({{"name", block_name(index, plan)},
                {"is_scratch", std::holds_alternative<LayerScopeTensorIndex>(index)},
                {"offset", starts[region.arena] + region.offset},
                {"size", region.size},
                {"first_step", region.first_step},
                {"last_step", region.last_step}}));
  for (auto& [name, space] : spaces) {
    Json& arena = arenas.emplace_back(size_json(space.sum));
    arena["stage"] = stage;
    arena["space"] = name;
    arena["allocations"] = space.allocations;
    arena["blocks"] = std::move(space.blocks);
  }
}

}  // namespace

Json explain_memory(const CompileContext& context, std::span<const Engine* const> stages) {
  KernelMemory kernels;
  Json arenas = Json::array();
  std::map<ArenaId, ArenaSize> largest;  // Stages reuse the same arenas.
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    kernels.add(*stages[stage]);
    const Plan* plan = stages[stage]->last_plan();
    if (!plan) continue;
    add_arenas(*plan, stage, context.backends, arenas);
    for (const auto& [id, arena] : plan->memory().arenas)
      largest[id] = {std::max(largest[id].size, arena.size),
                     std::max(largest[id].lower_bound, arena.lower_bound)};
  }
  ArenaSize total;
  std::map<std::string, ArenaSize> by_space;
  for (const auto& [id, arena] : largest) {
    add_to(total, arena);
    add_to(by_space[space_name(id, context.backends)], arena);
  }
  Json spaces = Json::array();
  for (const auto& [name, sum] : by_space) spaces.emplace_back(size_json(sum))["name"] = name;
  return object({{"arena_bytes", total.size},
                 {"lower_bound_bytes", total.lower_bound},
                 {"scratch_bytes", kernels.largest_scratch},
                 {"packed_bytes", kernels.packed},
                 {"packed_shared_bytes", kernels.shared},
                 {"held_bytes", kernels.held},
                 {"caches", cache_spaces(context.backends, stages)},
                 {"planner", context.planner},
                 {"spaces", std::move(spaces)},
                 {"arenas", std::move(arenas)}});
}

}  // namespace tenon::core
