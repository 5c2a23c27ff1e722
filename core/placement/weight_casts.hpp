// Casts that widen 16-bit weights. Constant folding leaves those that a backend fuses into their
// layers, so that the weights never exist in float32.
#pragma once

#include <set>

#include "passes/constant_folding.hpp"
#include "placement/placement.hpp"

namespace tenon::core {

/// Constants, by their fingerprints.
using Fingerprints = std::set<decltype(Constant::fingerprint)>;

/// An evaluator that declines the Casts of large 16-bit constants, except those in `folded`.
Evaluator keeping_weight_casts(Evaluator evaluate, Fingerprints folded);

/// The constants of such Casts that are not in one group with a layer that takes them as weights.
Fingerprints unfused_weight_casts(const Graph& graph, const Placement& placement);

/// Whether the graph may have such Casts. That of a key-value cache does not count.
bool has_widening_casts(const Graph& graph);

}  // namespace tenon::core
