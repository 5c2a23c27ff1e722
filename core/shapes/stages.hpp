// Cuts a graph into stages wherever planning needs a run-time result: at control flow and at
// data-dependent shapes. Each stage is then planned and run like a graph of its own.
#pragma once

#include "ir/graph.hpp"

namespace tenon::core {

enum class StageKind {
  planned,   ///< Its shapes follow from its inputs' shapes and the contents of small inputs.
  control,   ///< One If or Loop.
  by_shape,  ///< One node whose output rank depends on its inputs' dimensions.
  by_rank,   ///< All nodes downstream of a value of unknown rank.
};

struct Stage {
  StageKind kind = StageKind::planned;
  /// The stage's nodes and the constants that they read. Empty for a control stage.
  Graph graph;
  NodeId node;  ///< The stage's first node in the whole graph.
  /// The values of the whole graph that the stage reads and writes.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

/// Whether an output's shape depends on the data, as for NonZero, so that the kernel must set it.
bool is_sized_by_kernel(const Graph& graph, const Node& node);

/// Returns the stages in running order, or nullopt if the graph can be planned in one piece.
std::optional<std::vector<Stage>> cut_into_stages(const Graph& graph);

}  // namespace tenon::core
