// Records the kernel and transfer events of runs, for per-kernel times and traces.
#pragma once

#include <map>

#include "reports/results.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {

class Recording {
 public:
  /// Calls `run`, and records the events of `observed` (Bindings or Trainer) as one run.
  template <class Observed>
  Status record(Observed& observed, const std::function<Status()>& run) {
    start_run();
    bool has_memory = true;
    auto on_event = [this, &has_memory](const tenon_event& event) {
      try {
        add(event);
      } catch (const std::bad_alloc&) {
        has_memory = false;
      }
    };
    TENON_TRY(observed.observe(on_event));
    const Status ran = run();
    TENON_TRY(observed.stop_observing());
    return has_memory ? ran : fail(TENON_OUT_OF_MEMORY, "out of memory while observing a run");
  }
  Status record(Workload& workload, const std::function<Status()>& run) {
    return record(workload.bindings, run);
  }

  size_t run_count() const { return run_count_; }
  /// The slowest comes first.
  std::vector<StepTime> step_times() const;
  /// Writes the last run as a Chrome trace, and adds a note if the trace is truncated.
  Status write_trace(const std::string& path, const std::string& model, Strings& notes) const;
  Status write_trace(const std::string& path, Workload& workload) const {
    return write_trace(path, workload.settings.model, workload.notes);
  }

 private:
  /// Node names are not unique, so the key includes the address of the name.
  using Key = std::pair<Step, uintptr_t>;
  struct Totals {
    std::vector<double> ms;  ///< For each run.
    size_t calls = 0;        ///< `calls` and `bytes` cover only the last run.
    uint64_t bytes = 0;
  };

  void start_run();
  void add(const tenon_event& event);

  std::map<Key, Totals> steps_;
  std::vector<Slice> slices_;
  size_t slices_dropped_ = 0;
  size_t run_count_ = 0;
};

/// Interpolates linearly between the two nearest values. `sorted` must not be empty.
double quantile(const std::vector<double>& sorted, double fraction);

}  // namespace tenon::cli
