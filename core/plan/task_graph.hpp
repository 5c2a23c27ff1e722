// The order that a plan's tasks must keep, whichever executor runs them.
#pragma once

#include "plan/liveness.hpp"

namespace tenon::core {

/// Whose kernel it is, or whose memory it copies to or from. False if the core does it alone.
BackendId backend_of(const Step& step, const Slots& slots);

struct TaskLinks {
  BackendId backend;
  bool is_queued = false;  ///< It is a kernel that ends only when its backend is waited for.
  size_t dependency_count = 0;
  std::vector<size_t> successors;
  /// The queued tasks that it depends on, less those that its own queue keeps in order.
  std::vector<size_t> awaits;
  bool is_awaited = false;
  /// The estimated time from its start to the end of the run, along the longest path.
  double rank = 0;
};

/// By the index of the task.
using TaskGraph = std::vector<TaskLinks>;

TaskGraph link_tasks(const Program& program, const SlotTensors& tensors, const Backends& backends,
                     std::vector<Dependency> dependencies);

}  // namespace tenon::core
