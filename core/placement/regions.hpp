// Cuts the claims of backends that take whole regions.
#pragma once

#include "placement/placement.hpp"

namespace tenon::core {

using Claims = std::vector<std::vector<NodeId>>;

/// The claims that a cost table has times for: fused patterns whole, and regions in pieces. A piece
/// is a node and the elementwise steps that only follow it, which any graph compiler would fuse.
Claims split_into_pieces(const Graph& graph, const Placement& placement, const Backends& backends);

/// The claims with regions cut so that no node waits for another backend's result, or holds back a
/// result for another backend, only because it shares a kernel.
Claims cut_at_crossings(const Graph& graph, const Placement& placement, const Backends& backends);

}  // namespace tenon::core
