#include "ir/printer.hpp"

namespace tenon::core {
namespace {

// Constants are printed at each use: short integer lists in full, others as name and type.
std::string print_operand(const Graph& graph, ValueId id) {
  if (!id) return "_";
  const Value& value = graph.values[id];
  if (value.kind != ValueKind::constant) return "%" + value.name;
  if (value.data->bytes.size() <= 8 * sizeof(int64_t) && value.type.rank() == 1)
    if (const auto items = read_integers(*value.data, value.type.element))
      return formatted("[{}]", joined(*items));
  return formatted("${}: {}", value.name, to_string(value.type));
}

std::string print_definition(const Graph& graph, ValueId id) {
  if (!id) return "_";
  return formatted("%{}: {}", graph.values[id].name, to_string(graph.values[id].type));
}

std::string print_node(const Graph& graph, const Node& node) {
  const auto results =
      transformed(node.outputs, [&](ValueId id) { return print_definition(graph, id); });
  auto arguments = transformed(node.inputs, [&](ValueId id) { return print_operand(graph, id); });
  for (const Attribute& attribute : node.attributes) arguments.push_back(to_string(attribute));
  return formatted("{} = {}({})\n", joined(results), to_string(node.op), joined(arguments));
}

}  // namespace

std::string to_string(const Operator& op) {
  return op.domain.empty() ? op.name : formatted("{}.{}", op.domain, op.name);
}

std::string describe(const Node& node) {
  return formatted("node '{}' ({})", node.name, to_string(node.op));
}

std::string print(const Graph& graph) {
  std::string text;
  for (const GraphInput& input : graph.inputs)
    text += formatted("input {}\n", print_definition(graph, input.value));
  for (const Node& node : graph.nodes) text += print_node(graph, node);
  for (const GraphOutput& output : graph.outputs)
    text += formatted("output {} = {}\n", output.name, print_operand(graph, output.value));
  return text;
}

}  // namespace tenon::core
