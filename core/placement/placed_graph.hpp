#pragma once

#include "placement/pass_pipeline.hpp"

namespace tenon::core {

/// An optimised graph, with a backend for each of its nodes.
struct PlacedGraph {
  /// Runs the passes and places the nodes. A placement rule overrides `prefer`. Fails if a node has
  /// no backend or, under `strict`, falls back from its first one.
  [[nodiscard]] static Result<PlacedGraph> create(const Graph& source,
                                                  const CompileContext& context,
                                                  const Refusals& refusals,
                                                  const Prefer& prefer = {});

  std::shared_ptr<const Graph> graph;
  std::shared_ptr<const GraphView> view;
  ShapeFlow flow;
  Placement placement;
  std::string scheduling;  ///< See Program::scheduling.
  /// The time that HEFT predicts for each node. Empty if HEFT did not run.
  IndexedVector<NodeId, double> predicted_us;
};

}  // namespace tenon::core
