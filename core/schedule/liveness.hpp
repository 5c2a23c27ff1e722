#pragma once

#include "schedule/arena_plan.hpp"
#include "schedule/program.hpp"

namespace tenon::core {

using SlotTensors = IndexedVector<SlotId, std::shared_ptr<SlotTensor>>;

/// When each arena slot of a program is written and last read, if its steps run in order.
struct Liveness {
  Liveness(const Program& program, const SlotTensors& tensors);

  std::vector<MemoryRequest> requests;
  /// For a slot in the arena, the one whose request covers it: itself, the root of an alias, or an
  /// input that it overwrites. False for other slots.
  IndexedVector<SlotId, SlotId> owner;
};

}  // namespace tenon::core
