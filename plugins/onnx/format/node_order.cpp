#include "format/node_order.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace tenon::onnx {
namespace {

std::vector<Name> names_read(const NodeProto& node) {
  std::vector<Name> names = captured_names(node);
  names.insert(names.end(), node.inputs.begin(), node.inputs.end());
  std::erase(names, Name());
  return names;
}

std::set<Name> free_names(const GraphProto& graph) {
  std::set<Name> names;
  for (const ValueInfoProto& output : graph.outputs) names.insert(output.name);
  for (const NodeProto& node : graph.nodes)
    for (const Name name : names_read(node)) names.insert(name);
  for (const NodeProto& node : graph.nodes)
    for (const Name name : node.outputs) names.erase(name);
  for (const ValueInfoProto& input : graph.inputs) names.erase(input.name);
  for (const TensorProto& initializer : graph.initializers) names.erase(initializer.name);
  return names;
}

Result<std::map<Name, size_t>> producers_of(const GraphProto& graph) {
  std::map<Name, size_t> producers;
  for (size_t index = 0; index < graph.nodes.size(); ++index)
    for (const Name name : graph.nodes[index].outputs)
      if (!name.empty() && !producers.emplace(name, index).second)
        return invalid("the graph is damaged: '", name, "' is written twice");
  return producers;
}

}  // namespace

std::vector<Name> captured_names(const NodeProto& node) {
  std::set<Name> names;
  for (const AttributeProto& attribute : node.attributes)
    for (const GraphProto& graph : attribute.graphs) names.merge(free_names(graph));
  return {names.begin(), names.end()};
}

Result<std::vector<const NodeProto*>> sorted_nodes(const GraphProto& graph) {
  TENON_TRY_ASSIGN(const auto producers, producers_of(graph));
  std::vector<std::vector<size_t>> readers(graph.nodes.size());
  std::vector<size_t> pending_inputs(graph.nodes.size());
  std::set<size_t> ready;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const Name name : names_read(graph.nodes[index])) {
      const auto producer = producers.find(name);
      if (producer == producers.end()) continue;
      readers[producer->second].push_back(index);
      ++pending_inputs[index];
    }
    if (pending_inputs[index] == 0) ready.insert(index);
  }

  std::vector<const NodeProto*> sorted;
  while (!ready.empty()) {
    const size_t index = ready.extract(ready.begin()).value();
    sorted.push_back(&graph.nodes[index]);
    for (const size_t reader : readers[index])
      if (--pending_inputs[reader] == 0) ready.insert(reader);
  }
  if (sorted.size() == graph.nodes.size()) return sorted;
  const auto stuck = std::ranges::max_element(pending_inputs) - pending_inputs.begin();
  const NodeProto& node = graph.nodes[static_cast<size_t>(stuck)];
  return invalid("the graph is damaged: ", node.op, " node '", node.name, "' depends on a cycle");
}

}  // namespace tenon::onnx
