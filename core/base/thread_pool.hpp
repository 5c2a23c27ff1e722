#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace tenon::core {

/// The cores that this process may use, by its affinity and its container's quota.
size_t available_cores();

/// Runs loops in parallel. A loop recruits the workers that are idle and its caller works too, so
/// loops from many threads, or nested in each other, never wait for one another.
class ThreadPool {
 public:
  static constexpr size_t max_threads = 256;
  using Task = void (*)(void* self, uint64_t index, uint32_t worker);

  /// Something for idle workers to join in.
  class Job {
   public:
    /// Must not throw. `worker` is from 1 to below size().
    virtual void work(uint32_t worker) = 0;

   protected:
    ~Job() = default;

   private:
    friend class ThreadPool;
    /// Workers that hold a pointer to this job. Leaving is a worker's last touch of it.
    std::atomic<uint32_t> recruits_{0};
  };

  /// `threads` counts the caller, and is from 1 to max_threads.
  explicit ThreadPool(size_t threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  size_t size() const { return workers_.size() + 1; }

  /// Calls `task` for each index below `count` and returns when all have ended, without allocating.
  /// Tasks of one loop that run at the same time get different `worker` numbers, below size().
  void parallel_for(uint64_t count, Task task, void* self) noexcept;

  /// Has one idle worker call the job's `work`, without waiting for it. False if none is idle.
  bool recruit(Job& job) noexcept;
  /// Takes the job back from the workers that have not begun it, and waits for the others.
  void recall(Job& job) noexcept;

 private:
  class Loop;
  class Worker;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace tenon::core
