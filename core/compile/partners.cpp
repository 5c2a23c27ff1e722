#include "compile/partners.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

const std::string* forward_name(const Node& node) {
  if (node.origin->phase != Phase::backward) return nullptr;
  return std::get_if<std::string>(find_attribute(node.attributes, "forward"));
}

}  // namespace

NodeId gradient_in(const Graph& graph, const Group& group) {
  for (const NodeId id : group.nodes)
    if (forward_name(graph.nodes[id])) return id;
  return {};
}

void find_partners(const Graph& graph, const Placement& placement, std::span<Group> groups) {
  if (std::ranges::none_of(graph.nodes, forward_name)) return;
  std::map<std::string_view, std::pair<Group*, NodeId>> earlier;
  for (Group& group : groups) {
    if (placement.nodes[group.nodes.front()].role != Role::kernel) continue;
    const NodeId gradient = gradient_in(graph, group);
    if (!gradient) {
      for (const NodeId id : group.nodes) earlier[graph.nodes[id].name] = {&group, id};
      continue;
    }
    const auto found = earlier.find(*forward_name(graph.nodes[gradient]));
    if (found == earlier.end()) continue;
    const auto [other, forward] = found->second;
    if (other->partner || placement.nodes[forward].backend != placement.nodes[gradient].backend)
      continue;
    other->partner = gradient;
    group.partner = forward;
  }
}

}  // namespace tenon::core
