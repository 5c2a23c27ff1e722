// For tests that spread a graph over several backends.
#pragma once

#include <mutex>

#include "support/network.hpp"

namespace tenon::test {

constexpr const char* all_executors[] = {"linear", "dataflow", "parallel"};
constexpr const char* all_planners[] = {"best", "wic", "first_fit", "bump"};

/// A runtime that records its log. Any logged error fails the test; the simulated NPU logs one for
/// a leak or an ABI violation. The test also fails if an NPU backend outlives this object.
class WatchedRuntime {
 public:
  WatchedRuntime(uint32_t threads, std::vector<PluginOption> options);
  WatchedRuntime(const WatchedRuntime&) = delete;
  WatchedRuntime& operator=(const WatchedRuntime&) = delete;
  ~WatchedRuntime();

  const Runtime& get() const { return *runtime_; }
  /// Drops this object's handle. Models and sessions keep the runtime alive.
  void release() { runtime_.reset(); }
  /// The messages so far, one per line.
  std::string log() const;
  ptrdiff_t count(const std::string& message) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> messages_;
  std::optional<Runtime> runtime_;
};

std::optional<std::string> why_unusable(const std::string& plugin);

}  // namespace tenon::test
