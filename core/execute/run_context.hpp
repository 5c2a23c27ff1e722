// What one run of a session carries down to every plan that it executes.
#pragma once

#include <atomic>

#include "schedule/plan.hpp"

namespace tenon::core {

/// A task that has ended. Queued work has been waited for.
struct TaskEvent {
  const Plan* plan = nullptr;
  size_t task = 0;
  uint32_t thread = 0;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
};
/// Called on any thread, one call at a time.
using Observer = std::function<void(const TaskEvent&)>;

struct RunContext {
  bool should_stop() const { return is_cancelled && is_cancelled->load(std::memory_order_relaxed); }
  [[nodiscard]] Result<> check_cancelled() const {
    if (!should_stop()) return {};
    return Failure(Error{TENON_CANCELLED, "the run was cancelled"});
  }

  const Observer* observer = nullptr;
  const std::atomic<bool>* is_cancelled = nullptr;
  DeviceBlocks blocks;
  /// Called when the outputs are written. If it fails, the session's state stays as it was.
  const std::function<Result<>()>* deliver = nullptr;
};

}  // namespace tenon::core
