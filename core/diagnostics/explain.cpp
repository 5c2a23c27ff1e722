// The JSON report of tenon_explain: the nodes, values and copies of each stage.
#include "diagnostics/explain_memory.hpp"
#include "diagnostics/reports.hpp"
#include "ir/printer.hpp"

namespace tenon::core {
namespace {

/// The report's lists, which all stages add to. Their entries refer to each other by index.
struct Lists {
  Json nodes = Json::array();
  Json values = Json::array();
  Json transfers = Json::array();
  Json plans = Json::array();
  size_t kernel_count = 0;
};

Json node_json(const Node& node, std::string_view backend) {
  return object({{"name", node.name},
                 {"op", node.op.name},
                 {"domain", node.op.domain},
                 {"backend", backend},
                 {"chosen_by", ""},
                 {"fell_back", false},
                 {"declined", Json::array()},
                 {"stage", Json()},
                 {"step", Json()},
                 {"group", Json()},
                 {"type", ""},
                 {"inputs", Json::array()},
                 {"outputs", Json::array()}});
}

uint64_t known_size(const TensorType& type) { return type.is_fixed() ? byte_size(type) : 0; }

class StageReport {
 public:
  StageReport(const Engine& engine, Lists& lists)
      : engine_(&engine),
        program_(&engine.program()),
        graph_(engine.last_plan() ? &engine.last_plan()->graph() : program_->graph.get()),
        lists_(&lists),
        stage_(lists.plans.size()),
        kernels_(graph_->nodes.size()) {}

  void add() {
    for (size_t step = 0; step < program_->steps.size(); ++step) {
      if (const auto* transfer = std::get_if<Transfer>(&program_->steps[step]))
        add_transfer(*transfer, step);
      if (const auto* kernel = std::get_if<KernelStep>(&program_->steps[step])) {
        for (const NodeId node : kernel->group.nodes)
          kernels_[node] = {kernel, step, lists_->kernel_count};
        ++lists_->kernel_count;
      }
    }
    for (const NodeId id : graph_->nodes.ids()) add_node(id);
    add_plan();
  }

 private:
  struct Kernel {
    const KernelStep* made = nullptr;
    size_t step = 0;
    size_t number = 0;
  };

  /// Returns the value's index in `values`, and adds it there on first use.
  Json value_at(ValueId id) {
    if (!id) return {};
    const auto [found, is_new] = positions_.emplace(id, lists_->values.size());
    if (const Value& value = graph_->values[id]; is_new)
      lists_->values.push_back(object({{"name", value.name},
                                       {"type", to_string(value.type)},
                                       {"bytes", known_size(value.type)},
                                       {"is_constant", value.kind == ValueKind::constant}}));
    return found->second;
  }

  /// The index of the transfer that fills the slot, or null.
  Json transfer_into(SlotId slot) const {
    const auto found = slot ? transfers_.find(program_->slots[slot].root) : transfers_.end();
    return found == transfers_.end() ? Json() : Json(found->second);
  }

  void add_transfer(const Transfer& transfer, size_t step) {
    const Slot& from = program_->slots[transfer.from];
    const Value& value = graph_->values[from.value];
    transfers_[transfer.to] = lists_->transfers.size();
    lists_->transfers.push_back(
        object({{"value", value.name},
                {"type", to_string(value.type)},
                {"from", to_string(from.where, engine_->backends())},
                {"to", to_string(program_->slots[transfer.to].where, engine_->backends())},
                {"bytes", known_size(value.type)},
                {"stage", stage_},
                {"step", step},
                {"after", transfer_into(transfer.from)}}));
  }

  /// Invalid if the value is produced inside the kernel, or is not read at run time.
  static SlotId slot_read(const KernelStep& kernel, ValueId value) {
    for (size_t i = 0; i < kernel.inputs.size(); ++i)
      if (kernel.group.inputs[i] == value && kernel.inputs[i]) return kernel.inputs[i];
    return {};
  }

  void add_node(NodeId id) {
    const Backends& backends = engine_->backends();
    const Node& node = graph_->nodes[id];
    const NodePlacement& placed = program_->placement.nodes[id];
    const Kernel& kernel = kernels_[id];
    Json json = node_json(node, placed.backend ? backends[placed.backend]->name() : "core");
    json["chosen_by"] = placed.chosen_by;
    json["fell_back"] = placed.fell_back();
    if (placed.fell_back()) json["fell_back_from"] = backends[placed.first]->name();
    for (const Decline& decline : placed.declines)
      json["declined"].push_back(
          object({{"backend", backends[decline.backend]->name()}, {"reason", decline.reason}}));
    json["stage"] = stage_;
    if (kernel.made) {
      json["step"] = kernel.step;
      json["group"] = kernel.number;
    }
    if (!node.outputs.empty() && node.outputs[0])
      json["type"] = to_string(graph_->values[node.outputs[0]].type);
    for (const ValueId input : node.inputs) {
      const SlotId slot = kernel.made ? slot_read(*kernel.made, input) : SlotId();
      json["inputs"].push_back(
          object({{"value", value_at(input)}, {"transfer", transfer_into(slot)}}));
    }
    for (const ValueId output : node.outputs) json["outputs"].push_back(value_at(output));
    lists_->nodes.push_back(std::move(json));
  }

  void add_plan() {
    Json inputs = Json::array();
    for (const GraphInput& input : graph_->inputs) inputs.push_back(value_at(input.value));
    Json outputs = Json::array();
    for (const GraphOutput& output : graph_->outputs)
      outputs.push_back(
          object({{"name", output.name}, {"value", value_at(output.value)}, {"transfer", Json()}}));
    for (const SlotId id : program_->slots.ids())
      if (const Slot& slot = program_->slots[id]; slot.storage == Storage::output)
        outputs[slot.binding]["transfer"] = transfer_into(id);
    lists_->plans.push_back(object({{"inputs", std::move(inputs)},
                                    {"outputs", std::move(outputs)},
                                    {"steps", program_->steps.size()},
                                    {"is_complete", engine_->last_plan() != nullptr}}));
  }

  const Engine* engine_;
  const Program* program_;
  const Graph* graph_;  ///< With the shapes of the last plan, if there is one.
  Lists* lists_;
  size_t stage_;
  IndexedVector<NodeId, Kernel> kernels_;
  std::map<ValueId, size_t> positions_;
  std::map<SlotId, size_t> transfers_;
};

/// Joins the scheduler's explanations, one line per stage.
std::string scheduling_of(std::span<const Engine* const> stages) {
  std::string lines;
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    const std::string& sentence = stages[stage]->program().scheduling;
    if (sentence.empty()) continue;
    if (!lines.empty()) lines += '\n';
    lines += stages.size() == 1 ? sentence : formatted("stage {}: {}", stage, sentence);
  }
  return lines;
}

}  // namespace

std::string explain_plan(const CompileContext& context, const Outline& parts,
                         const std::vector<std::string>& external_files) {
  Json backends = Json::array();
  Json devices = Json::object();
  for (const BackendContext* backend : context.backends) {
    backends.push_back(backend->name());
    devices[backend->name()] = backend->device();
  }
  Lists lists;
  std::vector<const Engine*> stages;
  bool is_complete = true;
  for (const auto& part : parts) {
    if (const auto* standalone = std::get_if<StandaloneNode>(&part)) {
      lists.nodes.push_back(
          node_json(*standalone->node, standalone->is_deferred ? "undecided" : "core"));
      is_complete = is_complete && !standalone->is_deferred;
    } else {
      const Engine& engine = *stages.emplace_back(std::get<const Engine*>(part));
      StageReport(engine, lists).add();
      is_complete = is_complete && engine.last_plan();
    }
  }
  return report_text(object({{"backends", std::move(backends)},
                             {"external_files", external_files},
                             {"folded_operators", *context.folded_operators},
                             {"used_schemas", *context.used_schemas},
                             {"devices", std::move(devices)},
                             {"scheduling", scheduling_of(stages)},
                             {"nodes", std::move(lists.nodes)},
                             {"values", std::move(lists.values)},
                             {"transfers", std::move(lists.transfers)},
                             {"stages", stages.size()},
                             {"plans", std::move(lists.plans)},
                             {"is_complete", is_complete},
                             {"memory", explain_memory(context, stages)}}));
}

}  // namespace tenon::core
