#pragma once

#include "plan/task_graph.hpp"

namespace tenon::core {

/// Tracks unmet dependencies during a run, and keeps the ready tasks in priority queues by rank. It
/// reuses its memory between runs.
class ReadyTasks {
 public:
  /// Begins a run. `queue_of(task)` must be below `queue_count`, and `tasks` must outlive the run.
  template <class QueueOf>
  void start(const TaskGraph& tasks, size_t queue_count, const QueueOf& queue_of) {
    queue_of_.resize(tasks.size());
    for (size_t task = 0; task < tasks.size(); ++task) queue_of_[task] = queue_of(tasks[task]);
    start(tasks, queue_count);
  }

  size_t count(size_t queue) const { return queue < queues_.size() ? queues_[queue].size() : 0; }
  /// The queue must not be empty.
  double top_rank(size_t queue) const { return queues_[queue].front().rank; }
  size_t take(size_t queue);
  /// Marks the task as done, and queues the successors that become ready.
  void finish(size_t task);
  bool is_all_finished() const { return unfinished_ == 0; }

 private:
  struct Entry {
    double rank = 0;
    size_t task = 0;
    /// Of equal ranks, the earlier task goes first.
    bool operator<(const Entry& other) const {
      return rank != other.rank ? rank < other.rank : task > other.task;
    }
  };

  void start(const TaskGraph& tasks, size_t queue_count);
  void push(size_t task);

  const TaskGraph* tasks_ = nullptr;
  std::vector<size_t> queue_of_;
  std::vector<size_t> unmet_;
  std::vector<std::vector<Entry>> queues_;  ///< Heaps.
  size_t unfinished_ = 0;
};

}  // namespace tenon::core
