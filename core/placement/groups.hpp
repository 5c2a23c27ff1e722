#pragma once

#include "placement/placement.hpp"

namespace tenon::core {

/// Nodes that run as one step. See tenon_group for the fields.
struct Group {
  std::vector<NodeId> nodes;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  NodeId partner;
};

/// Puts every node in exactly one group, and sorts the groups topologically. An unclaimed node gets
/// its own group, and a claim that would form a cycle is split.
std::vector<Group> order_groups(const Graph& graph, const std::vector<std::vector<NodeId>>& claims);

/// Names a group in a message: "node 'conv1' (Conv) on backend 'cpu'".
std::string describe(const Graph& graph, const Group& group, const BackendContext& backend);

}  // namespace tenon::core
