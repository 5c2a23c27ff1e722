#pragma once

#include "plan/arena_plan.hpp"
#include "compile/program.hpp"

namespace tenon::core {

using SlotTensors = IndexedVector<SlotId, std::shared_ptr<SlotTensor>>;

/// Some may be false.
struct Operands {
  std::span<const SlotId> inputs;
  std::span<const SlotId> outputs;
};
Operands operands_of(const Step& step);
/// That of the node whose result the step writes.
Phase phase_of(const Program& program, size_t step);

/// From the step that writes each slot to those that read it, sorted by reader.
std::vector<Dependency> data_dependencies(const Program& program);

/// When each arena slot of a program is written and last read, if its steps run in order.
struct Liveness {
  /// With a `precedence`, no step overwrites an input that an independent step reads.
  Liveness(const Program& program, const SlotTensors& tensors, const Precedence* precedence);

  std::vector<MemoryRequest> requests;
  /// For a slot in the arena, the one whose request covers it: itself, the root of an alias, or an
  /// input that it overwrites. False for other slots.
  IndexedVector<SlotId, SlotId> owner;
  /// From the other readers of such an input to the step that overwrites it.
  std::vector<Dependency> overwrites;
};

}  // namespace tenon::core
