// What an observer sees of a workload's runs.
#pragma once

#include <map>

#include "commands/results.hpp"
#include "commands/workload.hpp"

namespace tenon::cli {

class Recording {
 public:
  /// Observes the workload for as long as `run` takes, and counts that as one run.
  Status record(Workload& workload, const std::function<Status()>& run);

  size_t run_count() const { return run_count_; }
  /// The slowest comes first.
  std::vector<StepTime> step_times() const;
  /// Writes the last run as a Chrome trace, and adds a note if that is cut short.
  Status write_trace(const std::string& path, Workload& workload) const;

 private:
  /// Nodes may share a name, so steps are told apart by its address too.
  using Key = std::pair<Step, uintptr_t>;
  struct Totals {
    std::vector<double> ms;  ///< For each run.
    size_t calls = 0;        ///< In the last run, as are the bytes.
    uint64_t bytes = 0;
  };

  void add(const tenon_event& event);

  std::map<Key, Totals> steps_;
  std::vector<Slice> slices_;
  size_t slices_dropped_ = 0;
  size_t run_count_ = 0;
};

/// Interpolates between the two nearest values, of which there is at least one.
double quantile(const std::vector<double>& sorted, double fraction);

}  // namespace tenon::cli
