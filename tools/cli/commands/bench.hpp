// The parts of `bench` that do not depend on what a run is.
#pragma once

#include "workload/recording.hpp"

namespace tenon::cli {

/// Times a first run, a warm-up, and then `runs` runs or about a second's worth.
Result<BenchResult> measure_runs(const std::function<Status()>& run, std::optional<uint32_t> runs);

using RecordRun = std::function<Status(Recording&)>;

/// Adds per-kernel times, writes any trace, prints the notes, and returns the text to print. Timing
/// kernels synchronises the device after each one, so it needs runs of its own.
Result<std::string> bench_report(const Invocation& invocation, const Settings& settings,
                                 BenchResult result, const RecordRun& record_run, Strings notes);

}  // namespace tenon::cli
