// From a stage's graph to the graph that runs, with a backend for each of its nodes.
#pragma once

#include "schedule/program.hpp"

namespace tenon::core {

struct PlacedGraph {
  std::shared_ptr<const Graph> graph;
  std::shared_ptr<const GraphView> view;
  ShapeFlow flow;
  Placement placement;
  std::string scheduling;  ///< See Program.
  /// Empty, or for each node its share of its kernel's time.
  IndexedVector<NodeId, double> predicted_us;
};

/// Prepares and places a graph as the environment's policy says. Fails if a node has no backend
/// or, under `strict`, falls back.
[[nodiscard]] Result<PlacedGraph> schedule(Graph graph, const Environment& environment,
                                           const Refusals& refusals);

}  // namespace tenon::core
