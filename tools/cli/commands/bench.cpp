#include "commands/bench.hpp"

#include <algorithm>
#include <map>

#include "base/console.hpp"
#include "base/process.hpp"
#include "base/table.hpp"
#include "commands/commands.hpp"
#include "reports/json_reports.hpp"

namespace tenon::cli {
namespace {

/// A phase runs until its time budget is spent, at least `min_runs` and at most `max_runs` times.
struct Phase {
  const char* name;
  double budget_ms;
  size_t min_runs;
  size_t max_runs;
};

constexpr Phase first_run{"first run", 0, 1, 1};
constexpr Phase warm_up{"warming up", 200, 1, 50};
constexpr Phase default_timing{"timing", 1000, 5, 10000};
constexpr Phase observing{"observing", 250, 1, 25};
constexpr size_t max_steps_shown = 15;
constexpr size_t max_slow_operators_named = 5;
constexpr double most_reference_share = 0.1;
constexpr double progress_interval_ms = 250;

/// Returns the time of each run in milliseconds, sorted.
Result<std::vector<double>> time_runs(const std::function<Status()>& run, const Phase& phase) {
  std::vector<double> times;
  const Stopwatch whole;
  double next_progress_ms = 0;
  Status status;
  while (status && times.size() < phase.max_runs &&
         (times.size() < phase.min_runs || whole.milliseconds() < phase.budget_ms)) {
    if (whole.milliseconds() >= next_progress_ms) {
      show_progress(concat(phase.name, ": ", counted(times.size(), "run"), " done"));
      next_progress_ms = whole.milliseconds() + progress_interval_ms;
    }
    const Stopwatch one;
    status = run();
    times.push_back(one.milliseconds());
  }
  show_progress("");
  if (!status) return status.error();
  std::ranges::sort(times);
  return times;
}

/// Says nothing if `reference` is the backend that was asked for.
void note_slow_operators(const Settings& settings, BenchResult& result, Strings& notes) {
  std::map<std::string, double> shares;
  for (const StepTime& time : result.steps) {
    if (time.step.is_transfer || time.step.backend != "reference") continue;
    shares[time.step.detail] += time.share;
    result.reference_share += time.share;
  }
  const auto& backends = settings.backends;
  const bool is_preferred = backends && !backends->empty() && backends->front() == "reference";
  if (is_preferred || result.reference_share <= most_reference_share) return;
  for (const auto& [op, share] : shares) result.slow_operators.push_back({op, share});
  std::ranges::stable_sort(result.slow_operators, std::greater(), &OperatorShare::share);
  Strings named;
  for (const auto& [op, share] : result.slow_operators)
    if (named.size() < max_slow_operators_named)
      named.push_back(concat(op, ' ', percentage(share)));
  if (named.size() < result.slow_operators.size()) named.emplace_back("...");
  notes.push_back(concat("the slow 'reference' backend takes ", percentage(result.reference_share),
                         " of a run (", join(named), ')'));
}

std::string milliseconds(double ms) { return with_decimals(ms, 3) + " ms"; }

void add_time(StepTime& sum, const StepTime& part) {
  sum.calls += part.calls;
  sum.bytes += part.bytes;
  sum.ms += part.ms;
  sum.share += part.share;
}

std::string slowest_text(const BenchResult& result) {
  if (result.steps.empty()) return "";
  constexpr size_t longest_detail = 32;  // The name of a fused kernel lists all its operators.
  Table table("rrrlll");
  table.add({"TIME", "SHARE", "CALLS", "BACKEND", "OP", "NAME"});
  StepTime rest;
  for (size_t rank = 0; rank < result.steps.size(); ++rank) {
    const auto& [step, calls, bytes, ms, share] = result.steps[rank];
    if (rank >= max_steps_shown) {
      add_time(rest, result.steps[rank]);
      continue;
    }
    const size_t cut = step.detail.find('+', longest_detail);
    const std::string what = step.is_transfer ? concat(step.detail, ", ", byte_amount(bytes))
                             : cut == std::string::npos ? step.detail
                                                        : step.detail.substr(0, cut) + "+...";
    table.add({milliseconds(ms), percentage(share), concat(calls), step.backend, what, step.name});
  }
  if (result.steps.size() > max_steps_shown)
    table.add({milliseconds(rest.ms), percentage(rest.share), concat(rest.calls), "",
               concat(result.steps.size() - max_steps_shown, " more"), "(--json has them all)"});
  return table.section(
      concat("Slowest steps (medians of ", counted(result.observed_runs, "observed run"), ')'));
}

std::string totals_text(const std::vector<StepTime>& steps) {
  std::map<std::string, StepTime> backends;
  StepTime transfers;
  for (const StepTime& time : steps)
    add_time(time.step.is_transfer ? transfers : backends[time.step.backend], time);
  Table table("lrrl");
  for (const auto& [backend, sum] : backends)
    table.add({backend, milliseconds(sum.ms), percentage(sum.share), counted(sum.calls, "call")});
  if (transfers.calls > 0)
    table.add({"transfers", milliseconds(transfers.ms), percentage(transfers.share),
               concat(counted(transfers.calls, "call"), ", ", byte_amount(transfers.bytes))});
  return table.section("By backend");
}

/// The overall times come last, so that they do not scroll away.
std::string bench_text(const BenchResult& result) {
  Table table("lrll");
  const auto add_row = [&table](const char* name, double ms, std::string remark = "") {
    table.add({name, milliseconds(ms), std::move(remark)});
  };
  add_row("load", result.load_ms);
  add_row("first run", result.first_run_ms);
  add_row("fastest", result.min_ms);
  add_row(
      "median", result.median_ms,
      concat("of ", counted(result.runs, "run"), ", after ", result.warmup_runs, " to warm up"));
  add_row("90th percentile", result.p90_ms);
  add_row("slowest", result.max_ms);
  if (const auto& rates = result.token_rates) {
    table.add({"prefill", with_decimals(rates->prefill, 1) + " /s", "tokens of the prompt"});
    table.add({"decode", with_decimals(rates->decode, 1) + " /s", "tokens after the first"});
  }
  table.add({"peak memory", byte_amount(result.peak_rss_bytes)});
  return concat(slowest_text(result), totals_text(result.steps), table.text());
}

}  // namespace

Result<BenchResult> measure_runs(const std::function<Status()>& run, std::optional<uint32_t> runs) {
  const Phase timing = runs ? Phase{default_timing.name, 0, *runs, *runs} : default_timing;
  TENON_TRY_ASSIGN(const auto first, time_runs(run, first_run));
  TENON_TRY_ASSIGN(const auto warming, time_runs(run, warm_up));
  TENON_TRY_ASSIGN(const auto times, time_runs(run, timing));
  return BenchResult{.first_run_ms = first.front(),
                     .min_ms = times.front(),
                     .median_ms = quantile(times, 0.5),
                     .p90_ms = quantile(times, 0.9),
                     .max_ms = times.back(),
                     .warmup_runs = warming.size(),
                     .runs = times.size(),
                     .peak_rss_bytes = peak_resident_bytes()};
}

Result<std::string> bench_report(const Invocation& invocation, const Settings& settings,
                                 BenchResult result, const RecordRun& record_run, Strings notes) {
  Recording recording;
  TENON_TRY(time_runs([&] { return record_run(recording); }, observing));
  result.observed_runs = recording.run_count();
  result.steps = recording.step_times();
  if (invocation.trace) TENON_TRY(recording.write_trace(*invocation.trace, settings.model, notes));
  note_slow_operators(settings, result, notes);
  for (const std::string& note : notes) print_note(note);
  return invocation.json ? to_json(result) : bench_text(result);
}

Result<std::string> bench(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const Settings settings, settings_for(*invocation.target, invocation.flags));
  if (auto result = as_language_model(invocation, settings)) return *std::move(result);
  TENON_TRY_ASSIGN(Workload workload,
                   Workload::prepare(settings, invocation.verbose, MissingInputs::generate));
  TENON_TRY(workload.check_destination(invocation.trace));
  const auto run = [&workload] { return workload.run(); };
  TENON_TRY_ASSIGN(BenchResult result, measure_runs(run, invocation.runs));
  result.load_ms = workload.load_ms;
  workload.note_seeded_inputs();
  TENON_TRY(workload.note_fallbacks());
  const auto record_run = [&](Recording& recording) { return recording.record(workload, run); };
  return bench_report(invocation, settings, std::move(result), record_run, workload.notes);
}

}  // namespace tenon::cli
