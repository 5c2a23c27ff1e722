#pragma once

#include "placement/placement.hpp"

namespace tenon::core {

/// Nodes that run as one step. The operands are as tenon_group defines them.
struct Group {
  std::vector<NodeId> nodes;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  NodeId partner;
};

/// Every node in exactly one group, in an order in which the groups can run. A node outside the
/// claims is a group of its own, and a claim that would form a cycle is split.
std::vector<Group> order_groups(const Graph& graph, const std::vector<std::vector<NodeId>>& claims);

/// Names a group in a message: "node 'conv1' (Conv) on backend 'cpu'".
std::string describe(const Graph& graph, const Group& group, const BackendContext& backend);

}  // namespace tenon::core
