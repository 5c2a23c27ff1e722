#pragma once

#include <functional>
#include <memory>

namespace tenon::core {

/// Runs jobs in order on one background thread, which the first post() starts. Thread-safe.
class JobThread {
 public:
  JobThread();
  JobThread(const JobThread&) = delete;
  JobThread& operator=(const JobThread&) = delete;
  /// The queue must be empty. It is safe to destroy the JobThread from inside one of its jobs.
  ~JobThread();

  /// `job` must not throw.
  void post(std::function<void()> job);
  /// Whether the calling thread is the background thread.
  bool is_current() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace tenon::core
