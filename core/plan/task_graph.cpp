#include "plan/task_graph.hpp"

namespace tenon::core {
namespace {

// Without a measured cost, estimates a step's time from the bytes that it reads and writes.
double estimate_us(const Step& step, const SlotTensors& tensors) {
  if (const auto* kernel = std::get_if<KernelStep>(&step); kernel && kernel->predicted_us > 0)
    return kernel->predicted_us;
  constexpr double bytes_per_us = 4000;
  uint64_t bytes = 1;
  const auto [inputs, outputs] = operands_of(step);
  for (const auto slots : {inputs, outputs})
    for (const SlotId slot : slots) bytes += slot ? tensors[slot]->size() : 0;
  return static_cast<double>(bytes) / bytes_per_us;
}

}  // namespace

BackendId backend_of(const Step& step, const Slots& slots) {
  if (const auto* kernel = std::get_if<KernelStep>(&step)) return kernel->backend;
  const auto* transfer = std::get_if<Transfer>(&step);
  if (!transfer) return {};
  const BackendId to = slots[transfer->to].where.backend;
  return to ? to : slots[transfer->from].where.backend;
}

TaskGraph link_tasks(const Program& program, const SlotTensors& tensors, const Backends& backends,
                     std::vector<Dependency> dependencies) {
  TaskGraph tasks(program.steps.size());
  for (size_t i = 0; i < tasks.size(); ++i) {
    tasks[i].backend = backend_of(program.steps[i], program.slots);
    tasks[i].is_queued = std::holds_alternative<KernelStep>(program.steps[i]) &&
                         backends[tasks[i].backend]->queues_work();
  }
  std::ranges::sort(dependencies);
  dependencies.erase(std::ranges::unique(dependencies).begin(), dependencies.end());
  for (const auto& [before, after] : dependencies) {
    TaskLinks& first = tasks[before];
    TaskLinks& second = tasks[after];
    first.successors.push_back(after);
    ++second.dependency_count;
    if (first.is_queued && !(second.is_queued && second.backend == first.backend)) {
      second.awaits.push_back(before);
      first.is_awaited = true;
    }
  }
  for (size_t i = tasks.size(); i-- > 0;) {
    for (const size_t next : tasks[i].successors)
      tasks[i].rank = std::max(tasks[i].rank, tasks[next].rank);
    tasks[i].rank += estimate_us(program.steps[i], tensors);
  }
  return tasks;
}

}  // namespace tenon::core
