#include "passes/probe.hpp"

#include <set>

#include "ops/catalog.hpp"
#include "ops/infer_node.hpp"
#include "passes/matching.hpp"

namespace tenon::core {

Result<Probe> Probe::create(Graph graph, const Evaluator& evaluate) {
  Probe probe(std::move(graph), evaluate);
  for (const NodeId id : probe.graph_.nodes.ids()) {
    const Node& node = probe.graph_.nodes[id];
    for (size_t port = 0; port < node.inputs.size(); ++port)
      if (const ValueId input = node.inputs[port];
          input && !probe.graph_.values[input].data && decides_shape(node.op, port))
        TRY(probe.compute(input));
    TRY(infer_again(probe.graph_, id));
  }
  return probe;
}

// Leaves the value unknown if it depends on an unknown input.
Result<> Probe::compute(ValueId value) {
  std::set<NodeId> needed;
  std::vector<ValueId> pending{value};
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (!id || graph_.values[id].data) continue;
    const NodeId producer = graph_.values[id].producer;
    if (!producer) return {};
    if (needed.insert(producer).second)
      std::ranges::copy(graph_.nodes[producer].inputs, std::back_inserter(pending));
  }
  for (const NodeId id : needed) {
    // Data propagation may now find the result, which costs less than running a kernel.
    TRY(infer_again(graph_, id));
    TRY(evaluate_in_place(graph_, id, *evaluate_));
  }
  return {};
}

std::optional<std::vector<float>> Probe::numbers(ValueId value) {
  return compute(value) ? numbers_of(graph_.values[value]) : std::nullopt;
}

std::optional<float> Probe::number(ValueId value) {
  const auto items = element_count(dims(value)) == 1 ? numbers(value) : std::nullopt;
  return items ? std::optional(items->front()) : std::nullopt;
}

}  // namespace tenon::core
