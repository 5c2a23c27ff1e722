#pragma once

#include "plan/task_graph.hpp"

namespace tenon::core {

/// Counts dependencies down during a run, and holds the tasks that have none left in ranked queues.
/// Its memory is kept from run to run.
class ReadyTasks {
 public:
  /// Begins a run, in which `queue_of(task)` is below `queue_count`. `tasks` outlives the run.
  template <class QueueOf>
  void start(const TaskGraph& tasks, size_t queue_count, const QueueOf& queue_of) {
    queue_of_.resize(tasks.size());
    for (size_t task = 0; task < tasks.size(); ++task) queue_of_[task] = queue_of(tasks[task]);
    start(tasks, queue_count);
  }

  size_t count(size_t queue) const { return queue < queues_.size() ? queues_[queue].size() : 0; }
  /// Of the first task in a queue that is not empty.
  double top_rank(size_t queue) const { return queues_[queue].front().rank; }
  size_t take(size_t queue);
  /// Readies the tasks that waited only for this one.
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
