// Combines placements that each put one backend first into one that draws on them all.
#pragma once

#include <set>

#include "schedule/cost_estimate.hpp"

namespace tenon::core {

/// A way to run a graph, and its predicted time.
struct Proposal {
  Proposal(PlacedGraph graph, BackendId first_backend, const CompileContext& context)
      : placed(std::move(graph)),
        first(first_backend),
        shaped(with_dynamic_dims_as_one(placed, context)),
        estimate(placed, *shaped, context) {}

  PlacedGraph placed;
  BackendId first;  ///< For all nodes without a rule; false for a mixture.
  std::shared_ptr<const Graph> shaped;
  CostEstimate estimate;
};

/// Nodes of the model.
using Origins = std::set<const Origin*>;

/// For each node of the model, the backend to put first.
using Mixture = std::map<const Origin*, BackendId>;

/// The passes give each backend another graph, so this works on the model's nodes, in units that no
/// backend's fusion reaches out of. The first proposal is the ordered one, and has no gap. A unit
/// with a node in `held` stays as that one has it, and is left out of the result.
Mixture mix(std::span<const Proposal> proposals, const Origins& pinned,
            const CompileContext& context);

}  // namespace tenon::core
