#include "base/files.hpp"
#include "commands/commands.hpp"
#include "commands/explain_text.hpp"
#include "commands/workload.hpp"
#include "page/page_template.hpp"

namespace tenon::cli {
namespace {

/// `declared` are the model's inputs or outputs, and `planned` the session's.
Json ports_json(ValueList declared, ValueList planned) {
  Json ports = Json::array();
  for (size_t index = 0; index < declared.size(); ++index) {
    const TypeView type = planned[index].type();
    Json port{{"name", declared[index].name()},
              {"type", type.to_string()},
              {"element", tenon_element_name(type.element())},
              {"shape", type.has_rank() ? Json(type.dims().to_vector()) : Json()},
              {"declared_type", declared[index].type().to_string()}};
    if (declared[index].has_default()) port["has_default"] = true;
    if (planned[index].is_fed()) port["is_fed"] = true;
    if (const tenon_quantization* parameters = type.quantization();
        parameters && parameters->count == 1) {
      port["scale"] = parameters->scales[0];
      port["zero_point"] = parameters->zero_points ? parameters->zero_points[0] : 0;
    }
    ports.push_back(std::move(port));
  }
  return ports;
}

/// Stages whose shapes depend on data are planned only by running.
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

/// The report stands in a script element, which only a '<' could end or unsettle. JSON has that
/// character in strings alone, where it can be escaped.
std::string page_of(const Json& report) {
  std::string text(page::before_report);
  for (const char letter : json_text(report, -1))
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  return text.append(page::after_report);
}

}  // namespace

Result<std::string> explain(const Invocation& invocation) {
  TENON_TRY_ASSIGN(Workload workload, Workload::prepare(invocation, MissingInputs::make_up));
  TENON_TRY(workload.check_destination(invocation.output));
  TENON_TRY_ASSIGN(const Json plan, plan_of(workload));
  const Signature declared = workload.model.signature();
  const Signature planned = workload.session.signature();
  Json report{{"model", workload.settings.model},
              {"inputs", ports_json(declared.inputs(), planned.inputs())},
              {"outputs", ports_json(declared.outputs(), planned.outputs())},
              {"state", ports_json(declared.states(), planned.states())},
              {"scheduler", workload.settings.scheduler.value_or(SessionOptions().scheduler)},
              {"executor", workload.settings.executor.value_or(SessionOptions().executor)}};
  report.update(plan);
  if (const auto& path = invocation.output)
    TENON_TRY(write_file(*path, {page_of(report)}).context("cannot write ", *path));
  workload.print_notes();
  return invocation.json ? json_text(report) : explain_text(report);
}

}  // namespace tenon::cli
