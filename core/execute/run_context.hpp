// The per-run settings that a session passes to every plan that it executes.
#pragma once

#include <atomic>

#include "plan/plan.hpp"

namespace tenon::core {

/// A finished task. For an asynchronous kernel, the time includes the wait.
struct TaskEvent {
  const Plan* plan = nullptr;
  size_t task = 0;
  uint32_t thread = 0;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
};
/// Receives each finished task. It is called on any thread, but never concurrently.
using Observer = std::function<void(const TaskEvent&)>;

/// A hook around each kernel, for the checker. It must call `run`, which runs the kernel and waits.
using Inspector =
    std::function<Result<>(const Plan& plan, size_t task, const std::function<Result<>()>& run)>;

/// Reads the system's monotonic clock.
uint64_t now_ns();

struct RunContext {
  bool should_stop() const {
    return (is_cancelled && is_cancelled->load(std::memory_order_relaxed)) || is_late();
  }
  bool is_late() const {
    return time_limit_ms != 0 && (now_ns() - start_ns) / 1'000'000 >= time_limit_ms;
  }
  [[nodiscard]] Result<> check_cancelled() const {
    if (!should_stop()) return {};
    if (is_late())
      return fail(TENON_CANCELLED, "the run passed its time limit of {} ms", time_limit_ms);
    return fail(TENON_CANCELLED, "the run was cancelled");
  }

  const Observer* observer = nullptr;
  const std::atomic<bool>* is_cancelled = nullptr;
  DeviceBlocks blocks;
  /// Called when the outputs are written. If it fails, the session's state stays as it was.
  const std::function<Result<>()>* deliver = nullptr;
  const Inspector* inspector = nullptr;
  uint64_t time_limit_ms = 0;
  uint64_t start_ns = 0;
};

}  // namespace tenon::core
