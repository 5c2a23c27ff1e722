// Splits regions: the whole subgraphs that a backend with TENON_GENERATOR_REGIONS claims.
#pragma once

#include "placement/placement.hpp"

namespace tenon::core {

using Claims = std::vector<std::vector<NodeId>>;

/// Splits regions into "pieces", the unit that cost tables measure: a node and the chain of
/// elementwise nodes after it, which any graph compiler would fuse. Other claims stay whole.
Claims split_into_pieces(const Graph& graph, const Placement& placement, const Backends& backends);

/// Splits regions where values cross to or from another backend, so that the backends can overlap
/// instead of waiting for each other's whole region.
Claims cut_at_crossings(const Graph& graph, const Placement& placement, const Backends& backends);

}  // namespace tenon::core
