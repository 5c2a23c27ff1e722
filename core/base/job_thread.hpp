#pragma once

#include <functional>
#include <memory>

namespace tenon::core {

/// Does jobs in order on one thread, which starts with the first. Safe from any thread.
class JobThread {
 public:
  JobThread();
  JobThread(const JobThread&) = delete;
  JobThread& operator=(const JobThread&) = delete;
  /// No job may be waiting. A job may itself destroy this object.
  ~JobThread();

  /// `job` must not throw.
  void post(std::function<void()> job);
  /// Whether the caller is inside one of its jobs.
  bool is_current() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace tenon::core
