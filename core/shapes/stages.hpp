// Cuts a graph wherever planning has to wait for a result of the run.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

enum class StageKind {
  planned,   ///< All its shapes follow from those of its inputs, and from the contents of some.
  control,   ///< One If or Loop.
  by_shape,  ///< One node whose output rank depends on its inputs' extents.
  by_rank,   ///< All that reads a value of unknown rank, however indirectly.
};

struct Stage {
  StageKind kind = StageKind::planned;
  /// Its nodes, with the constants that they read. A control stage has its node's operands as they
  /// stand, and no graph.
  Graph graph;
  NodeId node;  ///< The first.
  /// The values of the whole graph that it reads and gives.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

/// Whether the node's kernel gives the extents of some outputs itself, as it runs.
bool is_sized_by_kernel(const Graph& graph, const Node& node);

/// The stages in the order in which they run. Nothing if the graph can be planned in one piece.
std::optional<std::vector<Stage>> cut_into_stages(const Graph& graph);

}  // namespace tenon::core
