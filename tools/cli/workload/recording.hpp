// What an observer sees of a workload's runs.
#pragma once

#include <map>

#include "reports/results.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {

class Recording {
 public:
  /// Observes bindings or a trainer for as long as `run` takes, and counts that as one run.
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
  /// Writes the last run as a Chrome trace, and adds a note if that is cut short.
  Status write_trace(const std::string& path, const std::string& model, Strings& notes) const;
  Status write_trace(const std::string& path, Workload& workload) const {
    return write_trace(path, workload.settings.model, workload.notes);
  }

 private:
  /// Nodes may share a name, so steps are told apart by its address too.
  using Key = std::pair<Step, uintptr_t>;
  struct Totals {
    std::vector<double> ms;  ///< For each run.
    size_t calls = 0;        ///< In the last run, as are the bytes.
    uint64_t bytes = 0;
  };

  void start_run();
  void add(const tenon_event& event);

  std::map<Key, Totals> steps_;
  std::vector<Slice> slices_;
  size_t slices_dropped_ = 0;
  size_t run_count_ = 0;
};

/// Interpolates between the two nearest values, of which there is at least one.
double quantile(const std::vector<double>& sorted, double fraction);

}  // namespace tenon::cli
