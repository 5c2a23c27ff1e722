// `tenon conform`: chooses the checks to run, and gives a command to reproduce each failure.
#include "base/files.hpp"
#include "commands/commands.hpp"
#include "conform/cases.hpp"
#include "conform/report.hpp"
#include "conform/supervisor.hpp"
#include "reports/json.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {
namespace conform {
namespace {

constexpr size_t max_failures_repeated = 20;

// Loads no plugin and starts no thread, because this process forks later.
Result<Target> find_target(const Invocation& invocation) {
  RuntimeOptions options = runtime_options(invocation.flags, invocation.verbose);
  options.threads = 1;
  TENON_TRY_ASSIGN(const Runtime runtime, Runtime::create(options));
  TENON_TRY_ASSIGN(const std::string described, runtime.describe_plugins());
  const Json plugins = Json::parse(described).at("plugins");
  Json plugin;
  for (const std::string& name : {std::string("reference"), *invocation.target}) {
    const auto found =
        std::ranges::find(plugins, name, [](const Json& it) { return text_at(it, "name"); });
    if (found == plugins.end() || !found->value("usable", false))
      return runtime.load_plugin(name).error().context("backend '", name, '\'');
    plugin = *found;
  }
  if (text_at(plugin, "kind") != "backend")
    return invalid("plugin '", *invocation.target, "' is not a backend");
  TENON_TRY_ASSIGN(std::string manifest, read_file(text_at(plugin, "manifest")));
  // With one thread, parallel_for would never run two tasks at once.
  options.threads = invocation.flags.threads.value_or(2);
  if (!invocation.verbose) options.log = nullptr;
  return Target{*invocation.target,
                std::move(manifest),
                text_at(plugin, "library"),
                options,
                {invocation.tolerance.value_or(Tolerance().relative),
                 invocation.steps.value_or(Tolerance().steps), 0.01},
                invocation.timeout.value_or(60)};
}

Result<std::string_view> find_check(const std::string& name) {
  std::vector<std::string_view> all{checks::values};
  all.insert(all.end(), std::begin(checks::of_operators), std::end(checks::of_operators));
  all.insert(all.end(), std::begin(checks::of_plugin), std::end(checks::of_plugin));
  if (const auto found = std::ranges::find(all, name); found != all.end()) return *found;
  return invalid("unknown check '", name, "'; ", suggest(name, {all.begin(), all.end()}, "checks"));
}

// Strips the domain and the version from an operator's name.
std::string unqualified_name(const std::string& op) {
  const std::string name = op.substr(0, op.find('/'));
  return name.substr(name.rfind('.') + 1);
}

Result<std::vector<Job>> value_jobs(const Strings& cases, Strings only) {
  for (std::string& name : only) name = unqualified_name(name);
  std::vector<Job> jobs;
  Strings subjects;
  for (const std::string& text : cases) {
    TENON_TRY_ASSIGN(const CaseSpec spec, CaseSpec::parse(text).context("the case '", text, '\''));
    const std::string subject = spec.subject();
    if (std::ranges::count(subjects, subject) == 0) subjects.push_back(subject);
    if (only.empty() || std::ranges::count(only, subject) > 0)
      jobs.push_back({checks::values, {text}, subject});
  }
  for (const std::string& name : only)
    if (std::ranges::count(subjects, name) == 0)
      return invalid("there are no cases for '", name, "'; ", suggest(name, subjects, "operators"));
  std::ranges::stable_sort(jobs, {}, &Job::subject);
  return jobs;
}

// Runs the ABI rule checks on each operator's first passing case and on its largest one.
std::vector<Job> rule_jobs(const std::vector<Record>& records) {
  std::map<std::string, std::array<const Record*, 2>> chosen;
  for (const Record& record : records) {
    if (record.outcome.state != State::passed) continue;
    auto& [first, largest] = chosen[record.job.subject];
    if (!first) first = &record;
    if (!largest || record.outcome.size > largest->outcome.size) largest = &record;
  }
  std::vector<Job> jobs;
  for (const auto& [subject, pair] : chosen) {
    Strings cases = pair[0]->job.cases;
    if (pair[1] != pair[0]) cases.push_back(pair[1]->job.cases[0]);
    for (const std::string_view check : checks::of_operators)
      jobs.push_back({check, cases, subject});
  }
  const Strings any = jobs.empty() ? Strings() : Strings{jobs[0].cases[0]};
  for (const std::string_view check : checks::of_plugin) jobs.push_back({check, any, "plugin"});
  return jobs;
}

std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("-_./=,", letter);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? R"('\'')" : concat(letter);
  return text + '\'';
}

// The command line that reproduces `job`, or the whole run if `job` is null.
std::string command_for(const Invocation& invocation, const Job* job) {
  Strings words{"tenon", "conform", *invocation.target};
  const auto add = [&](const char* flag, const std::string& value) {
    words.insert(words.end(), {flag, shell_quoted(value)});
  };
  const Settings& flags = invocation.flags;
  for (const std::string& folder : flags.plugin_path.value_or(Strings()))
    add("--plugin-path", folder);
  for (const auto& [plugin, name, value] : flags.plugin_options)
    add("--plugin-option", concat(plugin, '.', name, '=', value));
  if (flags.threads) add("--threads", concat(*flags.threads));
  if (invocation.tolerance) add("--tolerance", with_digits(*invocation.tolerance, 6));
  if (invocation.steps) add("--steps", concat(*invocation.steps));
  if (invocation.timeout) add("--timeout", concat(*invocation.timeout));
  if (job) add("--check", std::string(job->check));
  for (const std::string& text : job ? job->cases : invocation.cases) add("--case", text);
  for (const std::string& op : job ? Strings() : invocation.operators) add("--op", op);
  return join(words, " ");
}

// Adds a reproducing command to each failure. A failed values check is rerun alone, to see whether
// it depends on earlier cases. Hangs are too slow to rerun, and the other checks may involve races
// that pass by chance.
Status add_commands(const Invocation& invocation, Supervisor& supervisor, Report& report) {
  size_t repeated = 0;
  for (auto& [job, outcome] : report.records) {
    if (outcome.state != State::failed) continue;
    outcome.command = command_for(invocation, job.check == "loading" ? nullptr : &job);
    if (job.check != checks::values || outcome.fault == "hang" || report.records.size() == 1 ||
        ++repeated > max_failures_repeated)
      continue;
    TENON_TRY_ASSIGN(const Outcome alone, supervisor.run_alone(job));
    if (alone.state == State::failed) continue;
    outcome.detail = concat("'", job.cases[0], "' passes alone, but after other cases it has a ",
                            outcome.fault, ": ", outcome.detail);
    outcome.fault = "shared state";
    outcome.command = command_for(invocation, nullptr);
  }
  return {};
}

// The cases for a custom operator are guesses. Tell the user if its shape inference rejects all.
void note_untried(const Strings& custom, std::vector<Record>& records) {
  for (const std::string& op : custom) {
    const std::string subject = unqualified_name(op);
    const auto is_its = [&](const Record& record) { return record.job.subject == subject; };
    const auto is_tried = [&](const Record& record) {
      return is_its(record) && record.outcome.state != State::invalid;
    };
    const auto first = std::ranges::find_if(records, is_its);
    if (first != records.end() && std::ranges::none_of(records, is_tried))
      first->outcome = {
          State::skipped, "",
          "its shape inference rejects every generated case; give it one with --case"};
  }
}

Result<std::vector<Record>> run_all(const Invocation& invocation, Supervisor& supervisor) {
  TENON_TRY_ASSIGN(const std::string_view check, find_check(invocation.check.value_or("values")));
  TENON_TRY_ASSIGN(const OrOutcome<Strings> custom, supervisor.list_custom_operators());
  if (const auto* failed = std::get_if<Outcome>(&custom))
    return std::vector<Record>{{Job{"loading", {}, "plugin"}, *failed}};
  const bool has_cases = !invocation.cases.empty();
  TENON_TRY_ASSIGN(std::vector<Job> jobs,
                   value_jobs(has_cases ? invocation.cases : all_cases(std::get<Strings>(custom)),
                              invocation.operators));
  if (check == "extensions") return supervisor.run({{check, {}, "plugin"}});
  if (has_cases && check != checks::values && !jobs.empty())
    jobs = {{check, invocation.cases, jobs[0].subject}};
  TENON_TRY_ASSIGN(std::vector<Record> records, supervisor.run(jobs));
  for (const auto& [job, outcome] : records)
    if (has_cases && outcome.state == State::invalid && job.check == checks::values)
      return invalid("the case '", job.cases[0], "': ", outcome.detail);
  note_untried(std::get<Strings>(custom), records);
  if (invocation.check && (has_cases || check == checks::values)) return records;

  jobs = rule_jobs(records);
  if (invocation.check) std::erase_if(jobs, [&](const Job& job) { return job.check != check; });
  TENON_TRY_ASSIGN(const std::vector<Record> more, supervisor.run(jobs));
  records.insert(records.end(), more.begin(), more.end());
  return records;
}

Result<Verdict> run_command(const Invocation& invocation) {
  const std::optional<std::string>& junit = invocation.output;
  if (junit) TENON_TRY(check_writable(*junit).context("cannot write ", *junit));
  TENON_TRY_ASSIGN(Target target, find_target(invocation));
  TENON_TRY_ASSIGN(Supervisor supervisor, Supervisor::create(std::move(target)));
  Report report{*invocation.target};
  TENON_TRY_ASSIGN(report.records, run_all(invocation, supervisor));
  TENON_TRY(add_commands(invocation, supervisor, report));
  const auto has_tested = [](const Record& record) {
    return record.outcome.state == State::failed ||
           (record.outcome.state == State::passed && !record.job.cases.empty());
  };
  if (invocation.check != "extensions" && std::ranges::none_of(report.records, has_tested))
    report.records.push_back({Job{"claims", {}, "plugin"},
                              Outcome{State::failed, "nothing tested",
                                      "it claims none of the cases; give it one with --case", 0, 0,
                                      command_for(invocation, nullptr)}});
  if (junit) TENON_TRY(write_file(*junit, {report.junit()}).context("cannot write ", *junit));
  return Verdict{invocation.json ? report.json() : report.text(), report.count(State::failed) == 0};
}

}  // namespace
}  // namespace conform

Result<Verdict> check_conformance(const Invocation& invocation) {
  return conform::run_command(invocation);
}

}  // namespace tenon::cli
