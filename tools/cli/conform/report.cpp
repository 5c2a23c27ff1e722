#include "conform/report.hpp"

#include <map>

#include "base/table.hpp"
#include "reports/json.hpp"
#include "conform/case_spec.hpp"

namespace tenon::cli::conform {
namespace {

using State = Outcome::State;

constexpr size_t most_failures_shown = 20;

struct Tally {
  size_t passed = 0;
  size_t failed = 0;
  size_t declined = 0;
  Strings forms;  ///< That it has claimed.

  bool is_claimed() const { return passed + failed > 0; }
  void add(const Record& record) {
    const State state = record.outcome.state;
    passed += state == State::passed ? 1 : 0;
    failed += state == State::failed ? 1 : 0;
    declined += state == State::declined ? 1 : 0;
    if (record.job.check != checks::values || state < State::passed) return;
    const std::string form = split(record.job.cases[0], ' ')[0];
    if (std::ranges::count(forms, form) == 0) forms.push_back(form);
  }
};

struct Tallies {
  explicit Tallies(const std::vector<Record>& records) {
    for (const Record& record : records)
      if (record.outcome.state != State::invalid)
        (record.job.check == checks::values ? operators[record.job.subject]
                                            : rules[std::string(record.job.check)])
            .add(record);
  }

  std::map<std::string, Tally> operators;
  std::map<std::string, Tally> rules;
};

std::string forms_text(const Strings& claimed) {
  Strings names;
  for (const Form& form : forms())
    if (std::ranges::count(claimed, form.name) > 0) names.emplace_back(form.name);
  return join(names, " ");
}

std::string name_of(const Job& job) {
  return job.cases.empty() ? std::string(job.check) : join(job.cases, " and ");
}

std::string in_xml(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text))
    escaped += std::string_view("&<>\"").find(letter) == std::string_view::npos
                   ? concat(letter)
                   : concat("&#", int{letter}, ';');
  return escaped;
}

}  // namespace

size_t Report::count(State state) const {
  return std::ranges::count(records, state, [](const Record& it) { return it.outcome.state; });
}

std::string Report::text() const {
  const Tallies tallies(records);
  Table coverage("lrrrl");
  size_t unclaimed = 0;
  for (const auto& [name, tally] : tallies.operators) {
    unclaimed += tally.is_claimed() ? 0 : 1;
    if (!tally.is_claimed()) continue;
    if (coverage.empty()) coverage.add({"OPERATOR", "PASSED", "FAILED", "DECLINED", "TYPES"});
    coverage.add({name, concat(tally.passed), concat(tally.failed), concat(tally.declined),
                  forms_text(tally.forms)});
  }
  Table rules("lrr");
  for (const auto& [name, tally] : tallies.rules) {
    if (rules.empty()) rules.add({"CHECK", "PASSED", "FAILED"});
    rules.add({name, concat(tally.passed), concat(tally.failed)});
  }
  std::string failures;
  size_t failed = 0;
  for (const auto& [job, outcome] : records)
    if (outcome.state == State::failed && ++failed <= most_failures_shown)
      failures += concat("  ", outcome.fault, ": ", printable(outcome.detail), "\n    ",
                         printable(outcome.command), '\n');
  if (failed > most_failures_shown)
    failures += concat("  and ", failed - most_failures_shown, " more; --json lists them all\n");
  return concat(coverage.section("Coverage"), rules.section("Rules of the ABI"),
                failures.empty() ? "" : concat("Failures\n", failures, '\n'), printable(backend),
                ": ", count(State::passed), " passed, ", failed, " failed, ", count(State::skipped),
                " skipped; ", counted(unclaimed, "operator"), " not claimed\n");
}

std::string Report::json() const {
  const Tallies tallies(records);
  Json coverage = Json::array();
  for (const auto& [name, tally] : tallies.operators)
    coverage.push_back({{"op", name},
                        {"passed", tally.passed},
                        {"failed", tally.failed},
                        {"declined", tally.declined},
                        {"types", tally.forms}});
  Json rules = Json::array();
  for (const auto& [name, tally] : tallies.rules)
    rules.push_back({{"check", name}, {"passed", tally.passed}, {"failed", tally.failed}});
  Json failures = Json::array();
  for (const auto& [job, outcome] : records)
    if (outcome.state == State::failed)
      failures.push_back({{"check", job.check},
                          {"cases", job.cases},
                          {"fault", outcome.fault},
                          {"detail", outcome.detail},
                          {"command", outcome.command}});
  return json_text({{"backend", backend},
                    {"passed", count(State::passed)},
                    {"failed", count(State::failed)},
                    {"skipped", count(State::skipped)},
                    {"coverage", coverage},
                    {"rules", rules},
                    {"failures", failures}});
}

std::string Report::junit() const {
  const size_t failed = count(State::failed);
  const size_t skipped = count(State::skipped);
  std::string text = concat(R"(<?xml version="1.0" encoding="UTF-8"?>)", "\n<testsuites>\n",
                            R"(<testsuite name="conform )", in_xml(backend), R"(" tests=")",
                            count(State::passed) + failed + skipped, R"(" failures=")", failed,
                            R"(" errors="0" skipped=")", skipped, "\">\n");
  for (const auto& [job, outcome] : records) {
    if (outcome.state < State::skipped) continue;
    text += concat(R"(<testcase classname=")", job.check, '.', in_xml(job.subject), R"(" name=")",
                   in_xml(name_of(job)), R"(" time=")", with_decimals(outcome.seconds, 4), "\">");
    if (outcome.state == State::skipped)
      text += concat(R"(<skipped message=")", in_xml(outcome.detail), "\"/>");
    if (outcome.state == State::failed)
      text += concat(R"(<failure type=")", outcome.fault, R"(" message=")", in_xml(outcome.detail),
                     "\">", in_xml(outcome.command), "</failure>");
    text += "</testcase>\n";
  }
  return text + "</testsuite>\n</testsuites>\n";
}

}  // namespace tenon::cli::conform
