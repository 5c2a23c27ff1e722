#pragma once

#include <set>

#include "base/limits.hpp"
#include "passes/constant_folding.hpp"
#include "placement/placement.hpp"

namespace tenon::core {

/// An Evaluator that runs each node as a graph of its own, and shares the results through the
/// model's cache. `find_backends` is called once, when the first node has to run.
/// The operators that it runs are added to `operators`.
Evaluator make_evaluator(std::function<Backends()> find_backends, SharedBytesCache& cache,
                         const Limits& limits, std::shared_ptr<std::set<std::string>> operators);

}  // namespace tenon::core
