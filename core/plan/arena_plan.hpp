// Lays the tensors of a plan out in one arena per memory space.
#pragma once

#include <variant>

#include "plan/precedence.hpp"
#include "compile/slots.hpp"

namespace tenon::core {

/// A kernel's scratch.
struct LayerScopeTensorIndex {
  size_t step = 0;
  size_t index = 0;
  auto operator<=>(const LayerScopeTensorIndex&) const = default;
};
/// One reader's share of a gradient, which lives only until it is added to the others.
struct DisposableTensorIndex {
  SlotId slot;
  auto operator<=>(const DisposableTensorIndex&) const = default;
};
using TensorIndex = std::variant<SlotId, DisposableTensorIndex, LayerScopeTensorIndex>;

/// False for a kernel's scratch.
SlotId slot_of(const TensorIndex& index);

struct ArenaId {
  /// The host space is one arena for all backends, and the first of them allocates it.
  static ArenaId of(BackendId backend, tenon_space space) {
    return {space == TENON_SPACE_HOST ? BackendId(0) : backend, space};
  }

  BackendId backend;
  tenon_space space = TENON_SPACE_HOST;
  size_t block = 0;  ///< Counts the tensors of a space that cannot be sub-allocated.
  auto operator<=>(const ArenaId&) const = default;
};

struct MemoryRequest {
  TensorIndex index;
  ArenaId arena;
  uint64_t size = 0;
  uint64_t alignment = 1;
  uint64_t readable_tail = 0;
  size_t first_step = 0;
  /// In order: the steps that read its last contents, or else the one that writes those.
  std::vector<size_t> last_users;
};

struct ArenaSize {
  uint64_t size = 0;
  uint64_t lower_bound = 0;
  uint64_t alignment = AlignedBytes::alignment;
  size_t step_of_largest = 0;  ///< Which writes the largest tensor in it.
};

struct Region {
  ArenaId arena;
  uint64_t offset = 0;
  uint64_t size = 0;
  size_t first_step = 0;
  size_t last_step = 0;
};

struct ArenaPlan {
  std::map<ArenaId, ArenaSize> arenas;
  std::map<TensorIndex, Region> regions;
};

/// With a `precedence`, tensors share bytes only where that orders no independent steps.
[[nodiscard]] Result<ArenaPlan> plan_arenas(std::span<const MemoryRequest> requests,
                                            const Backends& backends, std::string_view planner,
                                            const Precedence* precedence);

/// From the last users of each tensor to the steps that next write over its bytes.
std::vector<Dependency> reuse_dependencies(std::span<const MemoryRequest> requests,
                                           const ArenaPlan& plan);

/// The memory that all the plans of a session share. It grows to fit the largest.
class Arenas {
 public:
  /// Has the host arena lie in the application's memory, which then bounds it.
  void borrow(std::span<std::byte> host_memory) { borrowed_ = host_memory; }

  bool fit(const ArenaPlan& plan) const;
  /// Fails if the borrowed memory is too small.
  [[nodiscard]] Result<> check_room(const ArenaPlan& plan) const;
  /// Replaces the blocks that are too small. No tensor may be attached to them.
  [[nodiscard]] Result<> grow(const ArenaPlan& plan, const Backends& backends,
                              const std::function<std::string(size_t)>& describe_step);
  void* handle(const ArenaId& arena) const { return blocks_.at(arena).block.buffer.handle; }

 private:
  struct Arena {
    Block block;
    uint64_t alignment = 0;
  };
  bool fits(const ArenaId& id, const ArenaSize& needed) const;
  Result<Block> borrowed_block(const ArenaSize& needed) const;

  std::map<ArenaId, Arena> blocks_;
  std::span<std::byte> borrowed_;
};

}  // namespace tenon::core
