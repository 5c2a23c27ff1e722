#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

/// Dead code elimination: drops the nodes and constants that no output depends on.
[[nodiscard]] Result<Graph> remove_dead_nodes(Graph graph);

}  // namespace tenon::core
