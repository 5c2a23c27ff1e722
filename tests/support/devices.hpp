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
  /// The messages so far, one per line.
  std::string log() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> messages_;
  std::optional<Runtime> runtime_;
};

struct PlacedNode {
  std::string name;
  std::string backend;
  std::vector<std::string> declined_by{};
};
std::vector<PlacedNode> placed_nodes(const Session& session);

std::optional<std::string> why_unusable(const std::string& plugin);

}  // namespace tenon::test
