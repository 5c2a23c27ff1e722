#include "plan/liveness.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

// Returns the arena slot that `output` may overwrite in place. Invalid if there is none, or if the
// kernel reads that slot as two operands.
SlotId overwritable(const Step& step, SlotId output, const Slots& slots) {
  const auto* kernel = std::get_if<KernelStep>(&step);
  if (!kernel) return {};
  const auto offer =
      std::ranges::find(kernel->may_overwrite, output, &std::pair<SlotId, SlotId>::first);
  if (offer == kernel->may_overwrite.end()) return {};
  const SlotId root = slots[offer->second].root;
  const auto reads = std::ranges::count_if(
      kernel->inputs, [&](SlotId input) { return input && slots[input].root == root; });
  return reads == 1 && slots[root].storage == Storage::arena &&
                 slots[root].where == slots[output].where
             ? root
             : SlotId();
}

using Readers = IndexedVector<SlotId, std::vector<size_t>>;

// The steps that read each arena slot or its aliases, in order.
Readers readers_in(const Program& program) {
  const Slots& slots = program.slots;
  Readers readers(slots.size());
  for (size_t step = 0; step < program.steps.size(); ++step)
    for (const SlotId input : operands_of(program.steps[step]).inputs)
      if (input && slots[slots[input].root].storage == Storage::arena)
        readers[slots[input].root].push_back(step);
  return readers;
}

bool is_last_of(std::span<const size_t> readers, size_t step, const Precedence* precedence) {
  return !readers.empty() && readers.back() == step &&
         (!precedence || precedence->follows(step, readers));
}

// Whether a slot is a partial gradient: written by a backward step, and read only by a sum.
bool is_gradient_share(const Program& program, size_t writer, std::span<const size_t> readers) {
  return phase_of(program, writer) == Phase::backward && readers.size() == 1 &&
         phase_of(program, readers[0]) == Phase::gradient_sum;
}

}  // namespace

Phase phase_of(const Program& program, size_t step) {
  const Graph& graph = *program.graph;
  const auto* kernel = std::get_if<KernelStep>(&program.steps[step]);
  const NodeId node =
      kernel
          ? kernel->group.nodes.back()
          : graph.values[program.slots[operands_of(program.steps[step]).outputs[0]].value].producer;
  return node ? graph.nodes[node].origin->phase : Phase::forward;
}

Operands operands_of(const Step& step) {
  if (const auto* kernel = std::get_if<KernelStep>(&step)) return {kernel->inputs, kernel->outputs};
  if (const auto* append = std::get_if<AppendStep>(&step))
    return {append->inputs, {&append->output, 1}};
  const auto& transfer = std::get<Transfer>(step);
  return {{&transfer.from, 1}, {&transfer.to, 1}};
}

std::vector<Dependency> data_dependencies(const Program& program) {
  std::vector<Dependency> dependencies;
  IndexedVector<SlotId, std::optional<size_t>> writers(program.slots.size());
  for (size_t step = 0; step < program.steps.size(); ++step) {
    const auto [inputs, outputs] = operands_of(program.steps[step]);
    for (const SlotId input : inputs)
      if (const auto writer = input ? writers[program.slots[input].root] : std::nullopt)
        dependencies.push_back({*writer, step});
    for (const SlotId output : outputs)
      if (output) writers[program.slots[output].root] = step;
  }
  return dependencies;
}

Liveness::Liveness(const Program& program, const SlotTensors& tensors, const Precedence* precedence)
    : owner(program.slots.size()) {
  const Slots& slots = program.slots;
  Readers readers = readers_in(program);
  IndexedVector<SlotId, size_t> request_of(slots.size());
  for (size_t step = 0; step < program.steps.size(); ++step) {
    for (const SlotId id : operands_of(program.steps[step]).outputs) {
      if (!id || slots[id].storage != Storage::arena) continue;
      const Slot& slot = slots[id];
      const SlotId input = overwritable(program.steps[step], id, slots);
      if (input && is_last_of(readers[input], step, precedence) &&
          tensors[input]->size() == tensors[id]->size()) {
        owner[id] = owner[input];
        readers[input].pop_back();  // So that a second output cannot overwrite it too.
        for (const size_t reader : readers[input]) overwrites.push_back({reader, step});
      } else {
        owner[id] = id;
        request_of[id] = requests.size();
        const TensorIndex index = is_gradient_share(program, step, readers[id])
                                      ? TensorIndex(DisposableTensorIndex{id})
                                      : TensorIndex(id);
        requests.push_back({index, ArenaId::of(slot.where.backend, slot.where.space),
                            tensors[id]->size(), 1, 0, step});
      }
      MemoryRequest& request = requests[request_of[owner[id]]];
      request.alignment = std::max({request.alignment, slot.alignment, tensors[id]->alignment()});
      request.readable_tail = std::max(request.readable_tail, slot.readable_tail);
      request.last_users = readers[id].empty() ? std::vector{step} : readers[id];
    }
  }
  for (const SlotId id : slots.ids()) owner[id] = owner[slots[id].root];
}

}  // namespace tenon::core
