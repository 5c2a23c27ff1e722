#include "base/table.hpp"
#include "commands/commands.hpp"
#include "commands/json.hpp"
#include "commands/workload.hpp"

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

std::string bytes_at(const Json& object, const char* key) {
  return byte_amount(object.value(key, uint64_t{0}));
}

std::string ports_text(const Json& ports, std::string_view title) {
  Table table("lll");
  for (const Json& port : ports) {
    const std::string declared = text_at(port, "declared_type");
    Strings remarks;
    if (declared != text_at(port, "type") && !declared.starts_with("undefined"))
      remarks.push_back("declared as " + declared);
    if (port.contains("has_default")) remarks.emplace_back("has a default");
    if (port.contains("is_fed")) remarks.emplace_back("fed back");
    if (port.contains("scale"))
      remarks.push_back(concat("scale ", with_digits(port.value("scale", 0.0), 6), ", zero point ",
                               port.value("zero_point", 0)));
    table.add({text_at(port, "name"), text_at(port, "type"), join(remarks)});
  }
  return table.section(title);
}

/// Such as "cpu 12, reference 1", in the order of first use.
std::string backend_counts(const Json& nodes) {
  Strings backends;
  for (const Json& node : nodes) backends.push_back(text_at(node, "backend"));
  Strings counts;
  for (auto at = backends.begin(); at != backends.end(); ++at)
    if (std::find(backends.begin(), at, *at) == at)
      counts.push_back(concat(std::count(at, backends.end(), *at), " on ", *at));
  return join(counts);
}

/// The name comes last, since exporters make some very long.
std::string nodes_text(const Json& nodes) {
  if (nodes.empty()) return "";
  Table table("lrlll");
  table.add({"OP", "KERNEL", "BACKEND", "RESULT", "NAME"});
  for (const Json& node : nodes) {
    const Json& group = node.at("group");
    table.add({text_at(node, "op"), group.is_null() ? "-" : group.dump(), text_at(node, "backend"),
               text_at(node, "type"), text_at(node, "name")});
  }
  return table.section(
      concat("Nodes: ", backend_counts(nodes), " (those of one kernel are fused)"));
}

std::string fallbacks_text(const Json& nodes) {
  Table table("lll");
  for (const Json& node : nodes)
    for (const Json& refusal : node.at("declined"))
      table.add({text_at(node, "op"), text_at(node, "name"),
                 concat(text_at(refusal, "backend"), " declined: ", text_at(refusal, "reason"))});
  return table.section("Fall-backs");
}

std::string transfers_text(const Json& transfers) {
  Table table("llr");
  for (const Json& transfer : transfers)
    table.add({text_at(transfer, "value"),
               concat(text_at(transfer, "from"), " -> ", text_at(transfer, "to")),
               bytes_at(transfer, "bytes")});
  return table.section("Transfers");
}

std::string memory_text(const Json& memory) {
  Table table("lrl");
  const auto add_arena = [&table](std::string name, const Json& arena) {
    table.add({std::move(name), bytes_at(arena, "arena_bytes"),
               "lower bound " + bytes_at(arena, "lower_bound_bytes")});
  };
  add_arena("arena", memory);
  if (const Json& spaces = memory.at("spaces"); spaces.size() > 1)
    for (const Json& space : spaces) add_arena("  in " + text_at(space, "name"), space);
  table.add({"kernel scratch", bytes_at(memory, "scratch_bytes")});
  table.add({"packed weights", bytes_at(memory, "packed_bytes")});
  table.add({"held by kernels", bytes_at(memory, "held_bytes")});
  return concat("Memory (planner: ", text_at(memory, "planner"), ")\n", table.text("  "));
}

std::string to_text(const Json& report) {
  return concat(ports_text(report.at("inputs"), "Inputs"),
                ports_text(report.at("outputs"), "Outputs"),
                ports_text(report.at("state"), "State"), nodes_text(report.at("nodes")),
                fallbacks_text(report.at("nodes")), transfers_text(report.at("transfers")),
                memory_text(report.at("memory")));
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

}  // namespace

Result<std::string> explain(const Invocation& invocation) {
  TENON_TRY_ASSIGN(Workload workload, Workload::prepare(invocation, MissingInputs::make_up));
  TENON_TRY_ASSIGN(const Json plan, plan_of(workload));
  const Signature declared = workload.model.signature();
  const Signature planned = workload.session.signature();
  Json report{{"model", workload.settings.model},
              {"inputs", ports_json(declared.inputs(), planned.inputs())},
              {"outputs", ports_json(declared.outputs(), planned.outputs())},
              {"state", ports_json(declared.states(), planned.states())}};
  report.update(plan);
  workload.print_notes();
  return invocation.json ? json_text(report) : to_text(report);
}

}  // namespace tenon::cli
