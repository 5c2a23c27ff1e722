#include "conform/report.hpp"

#include <map>

#include "base/table.hpp"
#include "conform/case_spec.hpp"
#include "reports/json.hpp"

namespace tenon::cli::conform {
namespace {

constexpr size_t max_failures_shown = 20;

struct OutcomeCounts {
  size_t passed = 0;
  size_t failed = 0;
  size_t declined = 0;
  Strings variants;  ///< The type variants that the backend claimed.

  bool is_claimed() const { return passed + failed > 0; }
  void add(const Record& record) {
    const State state = record.outcome.state;
    passed += state == State::passed ? 1 : 0;
    failed += state == State::failed ? 1 : 0;
    declined += state == State::declined ? 1 : 0;
    if (record.job.check != checks::values || state < State::passed) return;
    const std::string variant = split(record.job.cases[0], ' ')[0];
    if (std::ranges::count(variants, variant) == 0) variants.push_back(variant);
  }
};

struct Coverage {
  explicit Coverage(const std::vector<Record>& records) {
    for (const Record& record : records)
      if (record.outcome.state != State::invalid)
        (record.job.check == checks::values ? operators[record.job.subject]
                                            : rules[std::string(record.job.check)])
            .add(record);
  }

  std::map<std::string, OutcomeCounts> operators;
  std::map<std::string, OutcomeCounts> rules;
};

std::string variants_text(const Strings& claimed) {
  Strings names;
  for (const TypeVariant& variant : variants())
    if (std::ranges::count(claimed, variant.name) > 0) names.emplace_back(variant.name);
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
  const Coverage totals(records);
  Table coverage("lrrrl");
  size_t unclaimed = 0;
  for (const auto& [name, counts] : totals.operators) {
    unclaimed += counts.is_claimed() ? 0 : 1;
    if (!counts.is_claimed()) continue;
    if (coverage.empty()) coverage.add({"OPERATOR", "PASSED", "FAILED", "DECLINED", "TYPES"});
    coverage.add({name, concat(counts.passed), concat(counts.failed), concat(counts.declined),
                  variants_text(counts.variants)});
  }
  Table rules("lrr");
  for (const auto& [name, counts] : totals.rules) {
    if (rules.empty()) rules.add({"CHECK", "PASSED", "FAILED"});
    rules.add({name, concat(counts.passed), concat(counts.failed)});
  }
  std::string failures;
  size_t failed = 0;
  for (const auto& [job, outcome] : records)
    if (outcome.state == State::failed && ++failed <= max_failures_shown)
      failures += concat("  ", outcome.fault, ": ", printable(outcome.detail), "\n    ",
                         printable(outcome.command), '\n');
  if (failed > max_failures_shown)
    failures += concat("  and ", failed - max_failures_shown, " more; --json lists them all\n");
  return concat(coverage.section("Coverage"), rules.section("Rules of the ABI"),
                failures.empty() ? "" : concat("Failures\n", failures, '\n'), printable(backend),
                ": ", count(State::passed), " passed, ", failed, " failed, ", count(State::skipped),
                " skipped; ", counted(unclaimed, "operator"), " not claimed\n");
}

std::string Report::json() const {
  const Coverage totals(records);
  Json coverage = Json::array();
  for (const auto& [name, counts] : totals.operators)
    coverage.push_back({{"op", name},
                        {"passed", counts.passed},
                        {"failed", counts.failed},
                        {"declined", counts.declined},
                        {"types", counts.variants}});
  Json rules = Json::array();
  for (const auto& [name, counts] : totals.rules)
    rules.push_back({{"check", name}, {"passed", counts.passed}, {"failed", counts.failed}});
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
