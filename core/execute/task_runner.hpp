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
    uint64_t batch = 0;  ///< Counts the waits.
  };
  IndexedVector<BackendId, Queue> of_backend;
  std::vector<uint64_t> batch_of_task;
};

/// Carries out the tasks of one run of an attached, bound plan, as an executor says. Calls may
/// overlap as far as their backends allow. Allocates nothing unless it fails.
class TaskRunner : NonCopyable {
 public:
  TaskRunner(Plan& plan, const Backends& backends, const OutputSizer& size,
             const RunContext& context, Queues& queues);

  const Plan& plan() const { return *plan_; }
  const Backends& backends() const { return *backends_; }

  /// Does the task, or queues it. Fails instead if the run has been cancelled.
  [[nodiscard]] Result<> run(size_t task, uint32_t thread = 0);
  /// Does every task in order, where no backend queues work.
  [[nodiscard]] Result<> run_all_unqueued();
  /// Waits for the queued tasks that this one needs, if they have not ended.
  [[nodiscard]] Result<> await_inputs(size_t task);
  /// Does nothing if the backend has no work queued.
  [[nodiscard]] Result<> wait(BackendId backend);
  /// Leaves no work queued, also if it fails.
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
