#include "reports/explain_text.hpp"

#include <algorithm>

#include "base/table.hpp"

namespace tenon::cli {
namespace {

std::string bytes_at(const Json& object, const char* key) {
  return byte_amount(object.value(key, uint64_t{0}));
}

const char* feed_remark(const Json& report, const Json& port) {
  if (report.value(Json::json_pointer("/language_model/cache"), "") != "in_place")
    return "fed back";
  return port.at("shape").size() == 4 ? "cache, written in place" : "not needed with this cache";
}

std::string ports_text(const Json& report, const char* key, std::string_view title) {
  Table table("lll");
  for (const Json& port : report.at(key)) {
    const std::string declared = text_at(port, "declared_type");
    Strings remarks;
    if (declared != text_at(port, "type") && !declared.starts_with("undefined"))
      remarks.push_back("declared as " + declared);
    if (port.contains("has_default")) remarks.emplace_back("has a default");
    if (port.contains("is_fed")) remarks.emplace_back(feed_remark(report, port));
    if (port.contains("scale"))
      remarks.push_back(concat("scale ", with_digits(port.value("scale", 0.0), 6), ", zero point ",
                               port.value("zero_point", 0)));
    table.add({text_at(port, "name"), text_at(port, "type"), join(remarks)});
  }
  return table.section(title);
}

std::string backends_text(const Json& report) {
  const Json& nodes = report.at("nodes");
  Table table("lrl");
  const auto count_on = [&nodes](const std::string& backend) {
    return static_cast<size_t>(std::ranges::count_if(
        nodes, [&backend](const Json& node) { return text_at(node, "backend") == backend; }));
  };
  for (const Json& backend : report.at("backends")) {
    const auto name = backend.get<std::string>();
    table.add({name, counted(count_on(name), "node"), text_at(report.at("devices"), name.c_str())});
  }
  for (const auto& [name, meaning] : {std::pair{"core", "(need no kernel)"},
                                      std::pair{"undecided", "(placed when they are first run)"}})
    if (const size_t count = count_on(name)) table.add({name, counted(count, "node"), meaning});

  Table scheduling("l");
  for (const std::string& line : split(text_at(report, "scheduling"), '\n'))
    if (!line.empty()) scheduling.add({line});
  return table.section(concat("Backends (scheduler: ", text_at(report, "scheduler"),
                              ", executor: ", text_at(report, "executor"), ')')) +
         scheduling.section("Scheduling");
}

std::string choice_of(const Json& node) {
  if (node.at("group").is_null()) return "-";
  const std::string chooser = text_at(node, "chosen_by");
  if (!node.value("fell_back", false)) return chooser.empty() ? "order" : chooser;
  return concat("fall-back from ", text_at(node, "fell_back_from"),
                chooser.empty() ? "" : concat(" (", chooser, ')'));
}

/// The node's name is the last column, because exporters generate very long names.
std::string nodes_text(const Json& nodes) {
  if (nodes.empty()) return "";
  Table table("lrllll");
  table.add({"OP", "KERNEL", "BACKEND", "CHOSEN BY", "RESULT", "NAME"});
  for (const Json& node : nodes) {
    const Json& group = node.at("group");
    table.add({text_at(node, "op"), group.is_null() ? "-" : group.dump(), text_at(node, "backend"),
               choice_of(node), text_at(node, "type"), text_at(node, "name")});
  }
  return table.section("Nodes (those of one kernel are fused)");
}

std::string declines_text(const Json& nodes) {
  Table table("lll");
  for (const Json& node : nodes)
    for (const Json& refusal : node.at("declined"))
      table.add({text_at(node, "op"), text_at(node, "name"),
                 concat(text_at(refusal, "backend"), " declined: ", text_at(refusal, "reason"))});
  return table.section("Declined");
}

std::string transfers_text(const Json& transfers) {
  Table table("lrl");
  uint64_t total = 0;
  for (const Json& transfer : transfers) {
    total += transfer.value("bytes", uint64_t{0});
    table.add({concat(text_at(transfer, "from"), " -> ", text_at(transfer, "to")),
               bytes_at(transfer, "bytes"), text_at(transfer, "value")});
  }
  return table.section(
      concat("Transfers (", transfers.size(), ", ", byte_amount(total), " in all)"));
}

std::string memory_text(const Json& memory) {
  Table table("lrl");
  const auto add_arena = [&table](std::string name, const Json& arena) {
    table.add({std::move(name), bytes_at(arena, "arena_bytes"),
               "lower bound " + bytes_at(arena, "lower_bound_bytes")});
  };
  add_arena("arena", memory);
  for (const Json& space : memory.at("spaces")) add_arena("  in " + text_at(space, "name"), space);
  if (memory.value("accumulator_bytes", uint64_t{0}) > 0)
    table.add({"  for summing gradients", bytes_at(memory, "accumulator_bytes")});
  if (memory.contains("parameter_bytes")) {
    table.add({"trained parameters", bytes_at(memory, "parameter_bytes")});
    table.add({"optimiser state", bytes_at(memory, "optimizer_bytes")});
  }
  for (const Json& cache : memory.at("caches"))
    table.add({"key-value cache in " + text_at(cache, "space"), bytes_at(cache, "bytes")});
  table.add({"kernel scratch", bytes_at(memory, "scratch_bytes")});
  table.add({"packed weights", bytes_at(memory, "packed_bytes")});
  table.add({"held by kernels", bytes_at(memory, "held_bytes")});
  return concat("Memory (planner: ", text_at(memory, "planner"), ")\n", table.text("  "));
}

std::string parameters_text(const Json& report) {
  Table table("ll");
  for (const Json& parameter : report.at("parameters"))
    table.add({text_at(parameter, "type"), text_at(parameter, "name")});
  return table.section(concat("Trained parameters (",
                              counted(report.value("trained_count", size_t{0}), "number"), ')'));
}

std::string kinds_text(const Json& memory) {
  Table table("lrr");
  table.add({"KIND", "AT THE PEAK", "IN ALL"});
  for (const Json& kind : memory.at("kinds"))
    table.add({text_at(kind, "name"), bytes_at(kind, "bytes_at_peak"), bytes_at(kind, "bytes")});
  return table.section("Tensors in the arena");
}

std::string training_text(const Json& report) {
  if (!report.contains("training")) return "";
  const Json& training = report.at("training");
  Table table("l");
  table.add({text_at(training, "batching")});
  return concat(parameters_text(report),
                table.section(concat("Batches of ", training.value("batch_size", 0))),
                kinds_text(report.at("memory")));
}

}  // namespace

std::string explain_text(const Json& report) {
  return concat(ports_text(report, "inputs", "Inputs"), ports_text(report, "outputs", "Outputs"),
                ports_text(report, "state", "State"), nodes_text(report.at("nodes")),
                declines_text(report.at("nodes")), transfers_text(report.at("transfers")),
                backends_text(report), training_text(report), memory_text(report.at("memory")));
}

}  // namespace tenon::cli
