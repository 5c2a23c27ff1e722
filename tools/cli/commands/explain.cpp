#include "commands/commands.hpp"
#include "reports/explain_report.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {
namespace {

/// Runs the model once if some shapes are data-dependent, as they cannot be planned otherwise.
Result<Json> plan_of(Workload& workload) {
  TENON_TRY_ASSIGN(std::string plan, workload.plan());
  if (Json report = Json::parse(plan); report.value("is_complete", true)) return report;
  const Status ran = workload.run();
  workload.notes.push_back(ran ? "some shapes depend on the data, so the model was run once"
                               : "some shapes depend on the data, and a run to find them failed: " +
                                     ran.error().message());
  TENON_TRY_ASSIGN(plan, workload.plan());
  return Json::parse(plan);
}

}  // namespace

Result<std::string> explain(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const Settings settings, settings_for(*invocation.target, invocation.flags));
  if (settings.train) return explain_training(invocation, settings);
  if (auto result = as_language_model(invocation, settings)) return *std::move(result);
  TENON_TRY_ASSIGN(Workload workload,
                   Workload::prepare(settings, invocation.verbose, MissingInputs::generate));
  TENON_TRY(workload.check_destination(invocation.output));
  TENON_TRY_ASSIGN(const Json plan, plan_of(workload));
  const Signature declared = workload.model.signature();
  const Signature planned = workload.session.signature();
  const Json ports{{"inputs", ports_json(declared.inputs(), planned.inputs())},
                   {"outputs", ports_json(declared.outputs(), planned.outputs())},
                   {"state", ports_json(declared.states(), planned.states())}};
  TENON_TRY_ASSIGN(std::string report, explain_report(invocation, settings, ports, plan));
  workload.print_notes();
  return report;
}

}  // namespace tenon::cli
