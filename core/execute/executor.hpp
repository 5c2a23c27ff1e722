// An executor chooses the order of a plan's tasks, and the threads that they run on.
#pragma once

#include "base/thread_pool.hpp"
#include "execute/task_runner.hpp"

namespace tenon::core {

class Executor : NonCopyable {
 public:
  virtual ~Executor() = default;

  /// Stops at the first failure. On return no task is running, but some may still be queued.
  /// Allocates nothing for a plan that it has run before, unless it fails.
  [[nodiscard]] virtual Result<> run(TaskRunner& runner) = 0;
};

/// In the program's order, on the calling thread.
std::unique_ptr<Executor> make_linear_executor();
/// On the calling thread, each as soon as its dependencies allow. Devices are fed first, and waited
/// for only when nothing else can be done.
std::unique_ptr<Executor> make_dataflow_executor();
/// Likewise, but on a thread for each device, and on the idle workers of `pool`, which outlives it.
std::unique_ptr<Executor> make_parallel_executor(ThreadPool& pool);

}  // namespace tenon::core
