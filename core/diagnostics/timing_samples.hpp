// Collects the profiler's timings, and turns them into cost curves.
#pragma once

#include <ctime>

#include "costs/costs.hpp"
#include "execute/run_context.hpp"

namespace tenon::core {

class TimingSamples {
 public:
  /// A warm-up time is used only if there is no other sample of that size.
  void add(const TaskEvent& event, bool is_warm_up);
  void add_kernel(const std::string& backend, KernelKind kind, double size, double us,
                  bool is_warm_up);
  void add_copy(const std::string& backend, bool is_in, double bytes, double us, bool is_warm_up);

  /// An observed run waits after every queued kernel, and a normal run only when it needs a result.
  /// This records that `waits` extra waits made an observed run `excess_us` longer.
  void add_waits(const std::string& backend, double excess_us, size_t waits);

  /// Writes the median time for each size to the table, replacing any older one. The cost of a wait
  /// is moved from a device's kernels to the copies out of it.
  void write_to(CostTable& table) const;

 private:
  enum class Subject { kernel, copy_in, copy_out };
  struct Key {
    std::string backend;
    Subject subject;
    KernelKind kind;
    auto operator<=>(const Key&) const = default;
  };
  struct Times {
    std::vector<double> us;
    bool is_warm_up = true;
  };

  struct HostUse {
    double cpu_us = 0;
    double elapsed_us = 0;
  };

  void add_host_use(const TaskEvent& event, const BackendContext& backend, bool is_warm_up);
  void add(Key key, double size, double us, bool is_warm_up);
  double wait_us(const std::string& backend) const;

  std::map<Key, std::map<double, Times>> times_;
  std::map<std::string, HostUse> host_use_;  ///< Keyed by backend name.
  std::map<std::string, std::vector<double>> waits_us_;
  std::clock_t last_event_clock_ = 0;
  uint64_t last_host_kernel_ns_ = 0;
};

}  // namespace tenon::core
