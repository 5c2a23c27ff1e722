// In training, a gradient's kernel may read what its forward kernel kept for it.
#pragma once

#include "placement/groups.hpp"

namespace tenon::core {

/// The group's first node that names a forward node. False if there is none.
NodeId gradient_in(const Graph& graph, const Group& group);

/// Sets the partners of groups, which are in running order. A group has one at most.
void find_partners(const Graph& graph, const Placement& placement, std::span<Group> groups);

}  // namespace tenon::core
