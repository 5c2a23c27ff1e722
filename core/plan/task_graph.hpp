// The dependencies between a plan's tasks, which every executor must respect.
#pragma once

#include "plan/liveness.hpp"

namespace tenon::core {

/// The backend that runs the kernel, or whose memory is copied to or from. Otherwise invalid.
BackendId backend_of(const Step& step, const Slots& slots);

struct TaskLinks {
  BackendId backend;
  bool is_queued = false;  ///< An asynchronous kernel, which is done only after its backend's wait.
  size_t dependency_count = 0;
  std::vector<size_t> successors;
  /// The asynchronous tasks to wait for first. Excludes those in its own queue, which is in order.
  std::vector<size_t> awaits;
  bool is_awaited = false;
  /// The estimated time of the longest path from this task to the end of the run.
  double rank = 0;
};

using TaskGraph = std::vector<TaskLinks>;

TaskGraph link_tasks(const Program& program, const SlotTensors& tensors, const Backends& backends,
                     std::vector<Dependency> dependencies);

}  // namespace tenon::core
