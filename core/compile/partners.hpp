// Pairs forward and gradient kernels, so that they can share scratch; see tenon_group.partner.
#pragma once

#include "placement/groups.hpp"

namespace tenon::core {

/// Returns the group's first gradient node that names a forward node, or an invalid id.
NodeId gradient_in(const Graph& graph, const Group& group);

/// Sets Group::partner. `groups` must be in running order. Each gets at most one partner.
void find_partners(const Graph& graph, const Placement& placement, std::span<Group> groups);

}  // namespace tenon::core
