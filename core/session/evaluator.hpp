#pragma once

#include <set>

#include "base/limits.hpp"
#include "passes/constant_folding.hpp"
#include "placement/placement.hpp"

namespace tenon::core {

/// The Evaluator for constant folding. It runs each node as a one-node graph, and shares results
/// through the model's cache. `find_backends` is called once, on first use. The name of each
/// operator that runs is added to `operators`.
Evaluator make_evaluator(std::function<Backends()> find_backends, SharedBytesCache& cache,
                         const Limits& limits, std::shared_ptr<std::set<std::string>> operators);

}  // namespace tenon::core
