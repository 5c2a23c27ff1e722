#pragma once

#include "compile/program.hpp"
#include "plan/arena_plan.hpp"

namespace tenon::core {

using SlotTensors = IndexedVector<SlotId, std::shared_ptr<SlotTensor>>;

/// An omitted or unused operand is an invalid SlotId.
struct Operands {
  std::span<const SlotId> inputs;
  std::span<const SlotId> outputs;
};
Operands operands_of(const Step& step);
/// The training phase of the node whose result the step writes.
Phase phase_of(const Program& program, size_t step);

/// Returns a dependency from each slot's writer to each of its readers, sorted by reader.
std::vector<Dependency> data_dependencies(const Program& program);

/// Liveness analysis: the first and last step of each arena slot, and which outputs run in place.
struct Liveness {
  /// With a `precedence`, no step overwrites an input that a parallel step may be reading.
  Liveness(const Program& program, const SlotTensors& tensors, const Precedence* precedence);

  std::vector<MemoryRequest> requests;
  /// The slot whose request provides each arena slot's memory: itself, the root of an alias, or the
  /// input that it overwrites. Invalid for slots outside the arena.
  IndexedVector<SlotId, SlotId> owner;
  /// A step that overwrites an input in place must wait for that input's other readers.
  std::vector<Dependency> overwrites;
};

}  // namespace tenon::core
