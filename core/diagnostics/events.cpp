#include "diagnostics/events.hpp"

namespace tenon::core {
namespace {

void report(const tenon_observer& observer, const Backends& backends, const TaskEvent& ended) {
  const Program& program = ended.plan->program();
  // Use the program's graph, so that a step's name has the same address under every plan.
  const Graph& graph = *program.graph;
  const Step& step = program.steps[ended.task];
  tenon_event event{TENON_SIZED(tenon_event), .start_ns = ended.start_ns, .end_ns = ended.end_ns,
                    .thread = ended.thread};
  const BackendId backend = backend_of(step, program.slots);
  event.backend = backend ? backends[backend]->name().c_str() : "core";
  for (const SlotId output : operands_of(step).outputs)
    event.bytes += output ? ended.plan->tensor(output).dense_size() : 0;

  std::string detail;
  if (const auto* transfer = std::get_if<Transfer>(&step)) {
    const Slot& from = program.slots[transfer->from];
    event.kind = TENON_EVENT_TRANSFER;
    event.name = graph.values[from.value].name.c_str();
    detail = formatted("{} -> {}", to_string(from.where, backends),
                       to_string(program.slots[transfer->to].where, backends));
  } else if (const auto* kernel = std::get_if<KernelStep>(&step)) {
    event.name = graph.nodes[kernel->group.nodes.front()].name.c_str();
    for (const NodeId node : kernel->group.nodes)
      detail.append(detail.empty() ? "" : "+").append(graph.nodes[node].op.name);
  } else {
    const auto& append = std::get<AppendStep>(step);
    const Node& node = graph.nodes[graph.values[program.slots[append.output].value].producer];
    event.name = node.name.c_str();
    event.bytes = ended.plan->tensor(append.inputs[1]).dense_size();
    detail = node.op.name;
  }
  event.detail = detail.c_str();
  observer.on_event(observer.self, &event);
}

}  // namespace

Observer observer_for(const tenon_observer& observer, const Backends& backends) {
  return [observer, &backends](const TaskEvent& ended) { report(observer, backends, ended); };
}

}  // namespace tenon::core
