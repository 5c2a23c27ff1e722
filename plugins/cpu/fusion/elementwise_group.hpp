// Groups of elementwise nodes, which run as one kernel.
#pragma once

#include <tenon/cpp/kernel.hpp>

namespace tenon::cpu {

/// Returns `last`, and the nodes before it whose results only the group reads. It takes only nodes
/// for which `is_available` holds.
std::vector<Node> elementwise_group(Node last, const std::function<bool(Node)>& is_available);

/// The input, if any, that such a group's output may overwrite.
Value overwritable_input(Group group);

}  // namespace tenon::cpu
