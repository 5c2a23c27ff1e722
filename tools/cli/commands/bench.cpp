#include <sys/resource.h>

#include <algorithm>

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/table.hpp"
#include "commands/commands.hpp"
#include "commands/json_reports.hpp"
#include "commands/workload.hpp"

namespace tenon::cli {
namespace {

/// A phase ends when its time is up, provided that its runs are within bounds.
struct Phase {
  const char* name;
  double budget_ms;
  size_t least_runs;
  size_t most_runs;
};

constexpr Phase first_run{"first run", 0, 1, 1};
constexpr Phase warm_up{"warming up", 200, 1, 50};
constexpr Phase default_timing{"timing", 1000, 5, 10000};
constexpr double progress_interval_ms = 250;

/// Gives each run's milliseconds, sorted.
Result<std::vector<double>> time_runs(Workload& workload, const Phase& phase) {
  std::vector<double> times;
  const Stopwatch whole;
  double next_progress_ms = 0;
  Status status;
  while (status && times.size() < phase.most_runs &&
         (times.size() < phase.least_runs || whole.milliseconds() < phase.budget_ms)) {
    if (whole.milliseconds() >= next_progress_ms) {
      show_progress(concat(phase.name, ": ", counted(times.size(), "run"), " done"));
      next_progress_ms = whole.milliseconds() + progress_interval_ms;
    }
    const Stopwatch one;
    status = workload.run();
    times.push_back(one.milliseconds());
  }
  show_progress("");
  if (!status) return status.error();
  std::ranges::sort(times);
  return times;
}

double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(position);
  const double step = sorted[std::min(below + 1, sorted.size() - 1)] - sorted[below];
  return sorted[below] + step * (position - static_cast<double>(below));
}

/// getrusage comes second, as its figure includes the process that started this one.
uint64_t peak_resident_bytes() {
  constexpr std::string_view key = "VmHWM:";
  for (const std::string& line : split(peek("/proc/self/status", 16384), '\n'))
    if (line.starts_with(key))
      if (const auto kibibytes = parse_integer(split(trim(line.substr(key.size())), ' ').front()))
        return static_cast<uint64_t>(*kibibytes) * 1024;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

Result<BenchResult> measure(Workload& workload, std::optional<uint32_t> runs) {
  const Phase timing = runs ? Phase{default_timing.name, 0, *runs, *runs} : default_timing;
  TENON_TRY_ASSIGN(const auto first, time_runs(workload, first_run));
  TENON_TRY_ASSIGN(const auto warming, time_runs(workload, warm_up));
  TENON_TRY_ASSIGN(const auto times, time_runs(workload, timing));
  return BenchResult{.load_ms = workload.load_ms,
                     .first_run_ms = first.front(),
                     .min_ms = times.front(),
                     .median_ms = quantile(times, 0.5),
                     .p90_ms = quantile(times, 0.9),
                     .max_ms = times.back(),
                     .warmup_runs = warming.size(),
                     .runs = times.size(),
                     .peak_rss_bytes = peak_resident_bytes()};
}

std::string to_text(const BenchResult& result) {
  Table table("lrll");
  const auto add_time = [&table](const char* name, double ms, std::string remark = "") {
    table.add({name, with_decimals(ms, 3) + " ms", std::move(remark)});
  };
  add_time("load", result.load_ms);
  add_time("first run", result.first_run_ms);
  add_time("fastest", result.min_ms);
  add_time(
      "median", result.median_ms,
      concat("of ", counted(result.runs, "run"), ", after ", result.warmup_runs, " to warm up"));
  add_time("90th percentile", result.p90_ms);
  add_time("slowest", result.max_ms);
  table.add({"peak memory", byte_amount(result.peak_rss_bytes)});
  return table.text();
}

}  // namespace

Result<std::string> bench(const Invocation& invocation) {
  TENON_TRY_ASSIGN(Workload workload, Workload::prepare(invocation, MissingInputs::make_up));
  TENON_TRY_ASSIGN(const BenchResult result, measure(workload, invocation.runs));
  Strings seeded;
  for (const Input& input : workload.inputs)
    if (input.file.empty())
      seeded.push_back(concat('\'', input.name, "' (", input.tensor.view().type_text(), ')'));
  if (!seeded.empty()) workload.notes.push_back("timed on seeded values for " + join(seeded));
  TENON_TRY(workload.note_fallbacks());
  workload.print_notes();
  return invocation.json ? to_json(result) : to_text(result);
}

}  // namespace tenon::cli
