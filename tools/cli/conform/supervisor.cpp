#include "conform/supervisor.hpp"

#include <sys/mman.h>
#include <tenon/operators.h>

#include "base/console.hpp"
#include "reports/json.hpp"
#include "workload/workload.hpp"
#include "conform/checks.hpp"

namespace tenon::cli::conform {
namespace {

using State = Outcome::State;

constexpr size_t most_failures_of_subject = 5;
constexpr size_t most_hangs = 3;

std::string encode(const Outcome& outcome) {
  return json_text({outcome.state, outcome.fault, outcome.detail, outcome.size, outcome.seconds},
                   -1);
}

Outcome decode(const std::string& message) {
  const Json fields = Json::parse(message);
  return {fields[0], fields[1], fields[2], fields[3], fields[4]};
}

}  // namespace

Result<Supervisor> Supervisor::create(Target target) {
  void* shared =
      mmap(nullptr, sizeof(LastWords), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return fail(TENON_OUT_OF_MEMORY, "out of memory");
  return Supervisor(std::move(target), {new (shared) LastWords,
                                        [](void* words) { munmap(words, sizeof(LastWords)); }});
}

// In the child.
Result<Bench> Supervisor::set_up() const {
  *words_ = {.entry = "tenon_plugin_entry or create"};
  TENON_TRY_ASSIGN(Runtime plain, Runtime::create(target_.options));
  TENON_TRY(plain.load_plugin(target_.backend));
  TENON_TRY(Proxy::get().attach(target_.library, *words_));
  RuntimeOptions options = target_.options;
  options.linked_plugins = {{target_.manifest, Proxy::entry}};
  TENON_TRY_ASSIGN(Runtime tested, Runtime::create(options));
  TENON_TRY(tested.load_plugin(target_.backend));
  *words_ = {};
  return Bench{target_.backend, target_.tolerance, options, std::move(tested), std::move(plain)};
}

// Those two checks follow a plain run that has passed, so a death in them is their fault.
Outcome Supervisor::outcome_of(const ChildEnd& end, std::string_view check) const {
  if (words_->fault[0] != '\0') return failure("overrun", words_->fault);
  const char* fault = end.has_hung                ? "hang"
                      : check == "longer-structs" ? "longer struct"
                      : check == "kept-pointers"  ? "kept pointer"
                                                  : "crash";
  return failure(fault, words_->entry ? concat(end.death, " in ", words_->entry) : end.death);
}

Result<OrOutcome<Strings>> Supervisor::survey() {
  const auto list_operators = [this](const Messenger& tell) {
    const Result<Bench> bench = set_up();
    if (!bench) {
      tell('!' + bench.error().message());
      return;
    }
    const auto* table =
        static_cast<const tenon_operators*>(Proxy::get().extension(TENON_OPERATORS_ID));
    // One that answers every id is caught by a check of its own.
    if (!table || Proxy::get().extension("nobody.knows/1")) return;
    for (const tenon_operator* op : Span(table->operators, table->count))
      tell(concat(op->domain, '.', op->name, '/', op->version));
  };
  Strings heard;
  TENON_TRY_ASSIGN(const ChildEnd end,
                   run_in_child(
                       list_operators, [&](const std::string& name) { heard.push_back(name); },
                       target_.patience));
  if (!end.death.empty()) return outcome_of(end, "");
  if (!heard.empty() && heard[0].starts_with('!')) return failure("error", heard[0].substr(1));
  return heard;
}

Status Supervisor::run_until_failure(Span<const Job> jobs, std::vector<Record>& records) {
  const auto work = [&](const Messenger& tell) {
    const Result<Bench> bench = set_up();
    for (const Job& job : jobs) {
      const Stopwatch stopwatch;
      Outcome outcome = !bench ? failure("error", bench.error().message())
                        : has_given_up_on(job)
                            ? Outcome{State::skipped, "", "earlier cases have failed"}
                            : carry_out(*bench, job);
      outcome.seconds = stopwatch.milliseconds() / 1000;
      tell(encode(outcome));
      if (outcome.state == State::failed) _exit(0);
    }
    _exit(0);  // What shutting down does is a check of its own.
  };
  size_t done = 0;
  const auto hear = [&](const std::string& message) {
    if (done == 0 || jobs[done].subject != jobs[done - 1].subject)
      show_progress(concat(jobs[done].check, ": ", jobs[done].subject));
    records.push_back({jobs[done++], decode(message)});
  };
  TENON_TRY_ASSIGN(const ChildEnd end, run_in_child(work, hear, target_.patience));
  show_progress("");
  if (done < jobs.size() && (done == 0 || records.back().outcome.state != State::failed))
    records.push_back({jobs[done], outcome_of(end, jobs[done].check)});
  return {};
}

bool Supervisor::has_given_up_on(const Job& job) const {
  const auto failed = failures_.find(job.subject);
  return hangs_ >= most_hangs ||
         (failed != failures_.end() && failed->second >= most_failures_of_subject);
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
    failures_[job.subject] += has_hung ? most_failures_of_subject : 1;
  }
  return records;
}

Result<Outcome> Supervisor::run_alone(const Job& job) {
  TENON_TRY_ASSIGN(const auto records, Supervisor(target_, words_).run({job}));
  return records[0].outcome;
}

}  // namespace tenon::cli::conform
