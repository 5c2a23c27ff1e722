#include "base/console.hpp"
#include "base/files.hpp"
#include "base/table.hpp"
#include "commands/commands.hpp"
#include "reports/json.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {
namespace {

/// Drops the settings that need a cost table, so that a config which uses one can also create it.
Settings for_measuring(Settings settings, const std::string& output) {
  if (settings.scheduler == "heft") settings.scheduler.reset();
  if (settings.costs && is_same_path(*settings.costs, output) && !exists(output))
    settings.costs.reset();
  return settings;
}

/// Summarises the cost table's entries for each backend.
Json backends_json(const Json& table) {
  Json backends = Json::array();
  for (const auto& [name, costs] : table.at("backends").items()) {
    size_t sizes = 0;
    for (const Json& kernel : costs.at("kernels")) sizes += kernel.at("us").size();
    backends.push_back({{"name", name},
                        {"device", text_at(costs, "device")},
                        {"kernels", costs.at("kernels").size()},
                        {"sizes", sizes},
                        {"has_transfers", costs.contains("copy_in")}});
  }
  return backends;
}

std::string profile_text(const Json& summary) {
  Table table("lrrll");
  table.add({"BACKEND", "KERNELS", "SIZES", "TRANSFERS", "DEVICE"});
  for (const Json& backend : summary.at("backends"))
    table.add({text_at(backend, "name"), backend.at("kernels").dump(), backend.at("sizes").dump(),
               backend.value("has_transfers", false) ? "measured" : "-",
               text_at(backend, "device")});
  return concat(table.text(), "\nUse it with --scheduler heft --costs ",
                printable(text_at(summary, "output")), '\n');
}

}  // namespace

Result<std::string> profile(const Invocation& invocation) {
  if (!invocation.output) return invalid("a file for the cost table is needed; add --output FILE");
  const std::string& path = *invocation.output;
  TENON_TRY_ASSIGN(const Settings settings, settings_for(*invocation.target, invocation.flags));
  TENON_TRY_ASSIGN(Workload workload,
                   Workload::prepare(for_measuring(settings, path), invocation.verbose,
                                     MissingInputs::generate));
  workload.settings.costs.reset();  // The new table may replace the old.
  TENON_TRY(workload.check_destination(path));

  show_progress("measuring");
  const Stopwatch measuring;
  const Result<std::string> table = workload.bindings.profile(invocation.runs.value_or(0));
  show_progress("");
  if (!table) return workload.in_context(table.error());
  const Json summary{{"output", path},
                     {"measured_ms", measuring.milliseconds()},
                     {"backends", backends_json(Json::parse(*table))}};
  TENON_TRY(write_file(path, {*table}).context("cannot write ", path));

  workload.note_seeded_inputs();
  workload.print_notes();
  return invocation.json ? json_text(summary) : profile_text(summary);
}

}  // namespace tenon::cli
