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
  Microseconds delay{};  ///< Slept first, so that a host that does not wait is too early.
  bool loses_device = false;
};

Error device_lost();

/// Runs jobs in order on a thread of its own. Its functions are for one thread at a time.
class Queue {
 public:
  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// Room for the next job, which `submit` then hands over. It is reused after a wait.
  Job& draft();
  void submit();
  /// Gives the first failure since the last wait. The jobs after it were dropped.
  Status wait();

  /// Whether any job since the last wait, ended or not, passes the test.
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
