// Combines placements that each prefer one backend into a placement that uses several.
#pragma once

#include <set>

#include "schedule/cost_estimate.hpp"

namespace tenon::core {

/// A candidate placement, and its predicted time.
struct Proposal {
  Proposal(PlacedGraph graph, BackendId first_backend, const CompileContext& context)
      : placed(std::move(graph)),
        first(first_backend),
        shaped(with_dynamic_dims_as_one(placed, context)),
        estimate(placed, *shaped, context) {}

  PlacedGraph placed;
  BackendId first;  ///< The preferred backend of nodes without a rule. Invalid for a mixture.
  std::shared_ptr<const Graph> shaped;
  CostEstimate estimate;
};

using Origins = std::set<const Origin*>;

/// The preferred backend for each node of the original model.
using Mixture = std::map<const Origin*, BackendId>;

/// Chooses a backend for each "unit": a set of model nodes that no backend's fusion splits. It
/// works on model nodes because the passes give each proposal a different graph. `proposals[0]`
/// must be the ordered placement, with a time for every kernel. A unit that has a node in `pinned`
/// stays where that proposal has it, and is left out of the result.
Mixture mix(std::span<const Proposal> proposals, const Origins& pinned,
            const CompileContext& context);

}  // namespace tenon::core
