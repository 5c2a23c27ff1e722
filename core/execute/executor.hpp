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

/// Runs the tasks in program order, on the calling thread.
std::unique_ptr<Executor> make_linear_executor();
/// Runs each task when it is ready, on the calling thread. It starts device work first, and waits
/// for a device only when no other task is ready.
std::unique_ptr<Executor> make_dataflow_executor();
/// Runs ready tasks on one thread per device and on idle workers of `pool`, which must outlive it.
std::unique_ptr<Executor> make_parallel_executor(ThreadPool& pool);

}  // namespace tenon::core
