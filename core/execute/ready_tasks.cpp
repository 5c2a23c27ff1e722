#include "execute/ready_tasks.hpp"

namespace tenon::core {

void ReadyTasks::start(const TaskGraph& tasks, size_t queue_count) {
  tasks_ = &tasks;
  unfinished_ = tasks.size();
  unmet_.resize(tasks.size());
  queues_.resize(queue_count);
  for (std::vector<Entry>& queue : queues_) {
    queue.clear();
    queue.reserve(tasks.size());
  }
  for (size_t task = 0; task < tasks.size(); ++task) {
    unmet_[task] = tasks[task].dependency_count;
    if (unmet_[task] == 0) push(task);
  }
}

void ReadyTasks::push(size_t task) {
  std::vector<Entry>& queue = queues_[queue_of_[task]];
  queue.push_back({(*tasks_)[task].rank, task});
  std::ranges::push_heap(queue, std::less());
}

size_t ReadyTasks::take(size_t queue) {
  std::ranges::pop_heap(queues_[queue], std::less());
  const size_t task = queues_[queue].back().task;
  queues_[queue].pop_back();
  return task;
}

void ReadyTasks::finish(size_t task) {
  --unfinished_;
  for (const size_t next : (*tasks_)[task].successors)
    if (--unmet_[next] == 0) push(next);
}

}  // namespace tenon::core
