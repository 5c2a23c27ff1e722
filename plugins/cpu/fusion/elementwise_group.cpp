#include "fusion/elementwise_group.hpp"

#include <algorithm>

#include "base/stored_numbers.hpp"
#include "base/tile_program.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t max_elementwise_nodes = 16;

bool is_variable_like(Value value, Value output) {
  return value && !value.is_constant() && std::ranges::equal(value.dims(), output.dims());
}

// An upper bound. Scales and zero points that vary along an axis are inputs of the program too.
size_t inputs_for(Node node) {
  const auto varies = [](Value value) {
    return value.type().quantization() && value.type().quantization()->count > 1;
  };
  return node.inputs().size() + (varies(node.input(0)) || varies(node.output()) ? 4 : 0);
}

bool can_join(Node node, const std::vector<Node>& group) {
  const Value result = node.output();
  const auto is_in_group = [&](Node other) { return std::ranges::count(group, other) > 0; };
  // A result that is broadcast would be computed many times over.
  if (result.is_graph_output() || !is_variable_like(result, group[0].output()) ||
      !std::ranges::all_of(result.consumers(), is_in_group))
    return false;
  // Joining delays the node, which must not keep more tensors alive while other nodes run.
  const auto is_large = [&](Value input) {
    return is_variable_like(input, result) && input != node.input(0);
  };
  const bool keeps_more = is_variable_like(node.input(0), result)
                              ? std::ranges::any_of(node.inputs(), is_large)
                              : std::ranges::count_if(node.inputs(), is_large) > 1;
  return !keeps_more || group[0].id() - node.id() <= group.size() + 2;
}

}  // namespace

std::vector<Node> elementwise_group(Node last, const std::function<bool(Node)>& is_available) {
  std::vector<Node> group;
  std::vector<Node> candidates{last};
  size_t operands = 1;
  // Taking the latest first decides on all of a node's consumers before the node itself.
  while (!candidates.empty() && group.size() < max_elementwise_nodes) {
    const Node node = std::ranges::max(candidates, {}, &Node::id);
    std::erase(candidates, node);
    if (node != last &&
        (!is_available(node) || operands - 1 + inputs_for(node) > TileProgram::max_inputs ||
         !can_join(node, group)))
      continue;
    group.push_back(node);
    operands += inputs_for(node) - 1;
    for (const Value input : node.inputs())
      if (input && input.producer()) candidates.push_back(input.producer());
  }
  return group;
}

Value overwritable_input(Group group) {
  const Node last = group.nodes()[group.nodes().size() - 1];
  Value first;
  for (const Value input : group.inputs()) {
    if (!is_variable_like(input, last.output()) ||
        element_size(input) != element_size(last.output()))
      continue;
    // The core overwrites only an intermediate value that is read here once, and never again.
    if (input.producer() && std::ranges::count(group.inputs(), input) == 1 &&
        std::ranges::all_of(input.consumers(),
                            [&](Node reader) { return reader.id() <= last.id(); }))
      return input;
    if (!first) first = input;
  }
  return first;
}

}  // namespace tenon::cpu
