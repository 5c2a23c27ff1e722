#include "conform/supervisor.hpp"

#include <sys/mman.h>
#include <tenon/operators.h>

#include "base/console.hpp"
#include "conform/checks.hpp"
#include "reports/json.hpp"
#include "workload/workload.hpp"

namespace tenon::cli::conform {
namespace {

constexpr size_t max_failures_of_subject = 5;
constexpr size_t max_hangs = 3;

std::string encode_outcome(const Outcome& outcome) {
  return json_text({outcome.state, outcome.fault, outcome.detail, outcome.size, outcome.seconds},
                   -1);
}

Outcome decode_outcome(const std::string& message) {
  const Json fields = Json::parse(message);
  return {fields[0], fields[1], fields[2], fields[3], fields[4]};
}

}  // namespace

Result<Supervisor> Supervisor::create(Target target) {
  void* shared =
      mmap(nullptr, sizeof(CrashInfo), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return fail(TENON_OUT_OF_MEMORY, "out of memory");
  return Supervisor(std::move(target),
                    {new (shared) CrashInfo, [](void* info) { munmap(info, sizeof(CrashInfo)); }});
}

// Runs in the child process.
Result<TestContext> Supervisor::set_up() const {
  *crash_info_ = {.entry = "tenon_plugin_entry or create"};
  TENON_TRY_ASSIGN(Runtime plain, Runtime::create(target_.options));
  TENON_TRY(plain.load_plugin(target_.backend));
  TENON_TRY(Proxy::get().attach(target_.library, *crash_info_));
  RuntimeOptions options = target_.options;
  options.linked_plugins = {{target_.manifest, Proxy::entry}};
  TENON_TRY_ASSIGN(Runtime tested, Runtime::create(options));
  TENON_TRY(tested.load_plugin(target_.backend));
  *crash_info_ = {};
  return TestContext{target_.backend, target_.tolerance, options, std::move(tested),
                     std::move(plain)};
}

// "longer-structs" and "kept-pointers" rerun a case that has passed, so a crash in either is
// attributed to the rule that it tests.
Outcome Supervisor::outcome_of(const ChildExit& end, std::string_view check) const {
  if (crash_info_->fault[0] != '\0') return failure("overrun", crash_info_->fault);
  const char* fault = end.has_hung                ? "hang"
                      : check == "longer-structs" ? "longer struct"
                      : check == "kept-pointers"  ? "kept pointer"
                                                  : "crash";
  return failure(
      fault, crash_info_->entry ? concat(end.problem, " in ", crash_info_->entry) : end.problem);
}

Result<OrOutcome<Strings>> Supervisor::list_custom_operators() {
  const auto list_operators = [this](const MessageCallback& send) {
    const Result<TestContext> context = set_up();
    if (!context) {
      send('!' + context.error().message());
      return;
    }
    const auto* table =
        static_cast<const tenon_operators*>(Proxy::get().extension(TENON_OPERATORS_ID));
    // The "extensions" check reports a plugin that returns a table for any id.
    if (!table || Proxy::get().extension("nobody.knows/1")) return;
    for (const tenon_operator* op : Span(table->operators, table->count))
      send(concat(op->domain, '.', op->name, '/', op->version));
  };
  Strings heard;
  TENON_TRY_ASSIGN(const ChildExit end,
                   run_in_child(
                       list_operators, [&](const std::string& name) { heard.push_back(name); },
                       target_.timeout_s));
  if (!end.problem.empty()) return outcome_of(end, "");
  if (!heard.empty() && heard[0].starts_with('!')) return failure("error", heard[0].substr(1));
  return heard;
}

Status Supervisor::run_until_failure(Span<const Job> jobs, std::vector<Record>& records) {
  const auto work = [&](const MessageCallback& send) {
    const Result<TestContext> context = set_up();
    for (const Job& job : jobs) {
      const Stopwatch stopwatch;
      Outcome outcome = !context ? failure("error", context.error().message())
                        : has_given_up_on(job)
                            ? Outcome{State::skipped, "", "earlier cases have failed"}
                            : run_check(*context, job);
      outcome.seconds = stopwatch.milliseconds() / 1000;
      send(encode_outcome(outcome));
      if (outcome.state == State::failed) _exit(0);
    }
    _exit(0);  // Skip destructors: the "shutdown" check tests those.
  };
  size_t done = 0;
  const auto receive = [&](const std::string& message) {
    if (done == 0 || jobs[done].subject != jobs[done - 1].subject)
      show_progress(concat(jobs[done].check, ": ", jobs[done].subject));
    records.push_back({jobs[done++], decode_outcome(message)});
  };
  TENON_TRY_ASSIGN(const ChildExit end, run_in_child(work, receive, target_.timeout_s));
  show_progress("");
  if (done < jobs.size() && (done == 0 || records.back().outcome.state != State::failed))
    records.push_back({jobs[done], outcome_of(end, jobs[done].check)});
  return {};
}

bool Supervisor::has_given_up_on(const Job& job) const {
  const auto failed = failures_.find(job.subject);
  return hangs_ >= max_hangs ||
         (failed != failures_.end() && failed->second >= max_failures_of_subject);
}

Result<std::vector<Record>> Supervisor::run(const std::vector<Job>& jobs) {
  std::vector<Record> records;
  failures_.clear();
  while (records.size() < jobs.size()) {
    TENON_TRY(run_until_failure(Span<const Job>(jobs).subspan(records.size()), records));
    const auto& [job, outcome] = records.back();
    if (outcome.state != State::failed) continue;
    const bool has_hung = outcome.fault == "hang";
    hangs_ += has_hung ? 1 : 0;
    failures_[job.subject] += has_hung ? max_failures_of_subject : 1;
  }
  return records;
}

Result<Outcome> Supervisor::run_alone(const Job& job) {
  TENON_TRY_ASSIGN(const auto records, Supervisor(target_, crash_info_).run({job}));
  return records[0].outcome;
}

}  // namespace tenon::cli::conform
