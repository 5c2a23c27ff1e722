#pragma once

#include <mutex>

#include "execute/late_outputs.hpp"
#include "execute/run_context.hpp"

namespace tenon::core {

/// What has been queued on each backend since it was last waited for. Kept from run to run.
struct Queues {
  struct Queue {
    size_t first_task = 0;
    size_t task_count = 0;
    uint64_t batch = 0;  ///< The number of waits so far.
  };
  IndexedVector<BackendId, Queue> of_backend;
  std::vector<uint64_t> batch_of_task;
};

/// Runs a plan's tasks for an executor. The plan must be attached and bound. Calls may be
/// concurrent where the backends allow that. Allocates only on failure.
class TaskRunner : NonCopyable {
 public:
  TaskRunner(Plan& plan, const Backends& backends, const OutputSizer& size,
             const RunContext& context, Queues& queues);

  const Plan& plan() const { return *plan_; }
  const Backends& backends() const { return *backends_; }

  /// Runs or queues the task. Fails if the run has been cancelled.
  [[nodiscard]] Result<> run(size_t task, uint32_t thread = 0);
  /// Runs every task in order. No backend may be asynchronous.
  [[nodiscard]] Result<> run_all_unqueued();
  /// Waits for the unfinished asynchronous tasks that this one depends on.
  [[nodiscard]] Result<> await_inputs(size_t task);
  [[nodiscard]] Result<> wait(BackendId backend);
  /// Leaves no work queued, even if it fails.
  [[nodiscard]] Result<> wait_for_all();

 private:
  Result<> start(size_t task);
  Result<> run_observed(size_t task, uint32_t thread);
  Result<> launch(const Launch& launch);

  Plan* plan_;
  const Backends* backends_;
  const OutputSizer* size_;
  const RunContext* context_;
  Queues* queues_;
  std::mutex observer_mutex_;
};

}  // namespace tenon::core
