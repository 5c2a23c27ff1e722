#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "npu/region.hpp"

namespace tenon::test::npu {

using Microseconds = std::chrono::duration<double, std::micro>;

struct Job {
  Region* region = nullptr;
  Operands operands;
  Microseconds delay{};  ///< Delays the job, so a host that skips the wait reads stale data.
  bool loses_device = false;
};

Error device_lost();

/// Runs jobs in order on a thread of its own. Only one thread at a time may call it.
class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// The next job, to fill in before calling `submit`. Jobs are reused after a wait.
  Job& draft();
  void submit();
  /// Waits for all jobs and returns the first failure. Jobs after a failed one are dropped.
  Status wait();

  /// Whether `test` is true of any job submitted since the last wait, finished or not.
  template <class Test>
  bool holds(const Test& test) const {
    return std::any_of(jobs_.begin(), jobs_.begin() + submitted_, test);
  }

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  ptrdiff_t submitted_ = 0;
  ptrdiff_t ended_ = 0;
  Status status_;
  bool is_closing_ = false;
  std::jthread thread_{&Queue::serve, this};
};

}  // namespace tenon::test::npu
