// Has child processes carry out the jobs, and turns their deaths into failures.
#pragma once

#include "base/child.hpp"
#include "conform/case_runner.hpp"
#include "conform/job.hpp"
#include "conform/proxy.hpp"

namespace tenon::cli::conform {

struct Target {
  std::string backend;
  std::string manifest;  ///< Its text.
  std::string library;
  RuntimeOptions options;
  Tolerance tolerance;
  uint32_t timeout_s = 0;  ///< In seconds, for one job.
};

class Supervisor {
 public:
  static Result<Supervisor> create(Target target);

  /// The operators that the backend defines, or the failure of loading it.
  Result<OrOutcome<Strings>> list_custom_operators();
  /// A failure may have harmed its process, so the jobs after it get a new one. Those of a subject
  /// that has failed often or has hung are skipped, and so is everything after a few hangs.
  Result<std::vector<Record>> run(const std::vector<Job>& jobs);
  /// In a process of its own, whatever has failed before.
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
