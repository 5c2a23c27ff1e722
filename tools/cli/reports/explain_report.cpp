#include "reports/explain_report.hpp"

#include <set>

#include "base/files.hpp"
#include "page/page_template.hpp"
#include "reports/explain_text.hpp"

namespace tenon::cli {
namespace {

/// Embeds the report in a <script> element. Every '<' is escaped, so that a name from the model
/// cannot close the element; in JSON, '<' occurs only inside strings.
std::string page_of(const Json& report) {
  std::string text(page::before_report);
  for (const char letter : json_text(report, -1))
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  return text.append(page::after_report);
}

/// The operators that need a kernel, at run time or for constant folding.
std::set<std::string> operators_in(const Json& plan) {
  std::set<std::string> names;
  for (const Json& node : plan.at("nodes"))
    if (node.at("backend") != "core") names.insert(text_at(node, "op"));
  for (const char* list : {"folded_operators", "used_schemas"})
    for (const Json& name : plan.at(list)) names.insert(name.get<std::string>());
  return names;
}

}  // namespace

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

Result<std::string> explain_report(const Invocation& invocation, const Settings& settings,
                                   const Json& ports, const Json& plan) {
  Json report{{"model", settings.model}};
  report.update(ports);
  report["scheduler"] = settings.scheduler.value_or(SessionOptions().scheduler);
  report["executor"] = settings.executor.value_or(SessionOptions().executor);
  report.update(plan);
  report["operators"] = operators_in(plan);
  if (const auto& path = invocation.output)
    TENON_TRY(write_file(*path, {page_of(report)}).context("cannot write ", *path));
  if (invocation.lists_operators && !invocation.json) return join(report["operators"], ",") + '\n';
  return invocation.json ? json_text(report) : explain_text(report);
}

}  // namespace tenon::cli
