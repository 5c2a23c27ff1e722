// Runs the jobs in child processes, and reports a crash or a hang as a failure.
#pragma once

#include "base/child.hpp"
#include "conform/case_runner.hpp"
#include "conform/job.hpp"
#include "conform/proxy.hpp"

namespace tenon::cli::conform {

struct Target {
  std::string backend;
  std::string manifest;  ///< The manifest's JSON text.
  std::string library;
  RuntimeOptions options;
  Tolerance tolerance;
  uint32_t timeout_s = 0;  ///< For one job.
};

class Supervisor {
 public:
  static Result<Supervisor> create(Target target);

  /// Returns the backend's custom operators, or the failure if it does not load.
  Result<OrOutcome<Strings>> list_custom_operators();
  /// Starts a new child after each failure, which may have corrupted the old one. Skips the rest of
  /// an operator's jobs after several failures or one hang, and all jobs after several hangs.
  Result<std::vector<Record>> run(const std::vector<Job>& jobs);
  /// Runs one job in a new child, regardless of earlier failures.
  Result<Outcome> run_alone(const Job& job);

 private:
  Supervisor(Target target, std::shared_ptr<CrashInfo> info)
      : target_(std::move(target)), crash_info_(std::move(info)) {}

  Result<TestContext> set_up() const;
  /// Adds to `records` up to and including the first failure.
  Status run_until_failure(Span<const Job> jobs, std::vector<Record>& records);
  Outcome outcome_of(const ChildExit& end, std::string_view check) const;
  bool has_given_up_on(const Job& job) const;

  Target target_;
  std::shared_ptr<CrashInfo> crash_info_;
  std::map<std::string, size_t> failures_;  ///< By subject.
  size_t hangs_ = 0;
};

}  // namespace tenon::cli::conform
