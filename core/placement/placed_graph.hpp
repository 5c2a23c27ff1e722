#pragma once

#include "placement/prepare.hpp"

namespace tenon::core {

/// The graph that runs, with a backend for each of its nodes.
struct PlacedGraph {
  /// Prepares and places a graph. A node's rule, if it has one, goes before `prefer`. Fails if a
  /// node has no backend or, under `strict`, falls back.
  [[nodiscard]] static Result<PlacedGraph> create(const Graph& source,
                                                  const CompileContext& context,
                                                  const Refusals& refusals,
                                                  const Prefer& prefer = {});

  std::shared_ptr<const Graph> graph;
  std::shared_ptr<const GraphView> view;
  ShapeFlow flow;
  Placement placement;
  std::string scheduling;  ///< See Program.
  /// Empty, or for each node its share of its kernel's time.
  IndexedVector<NodeId, double> predicted_us;
};

}  // namespace tenon::core
