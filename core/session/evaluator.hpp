#pragma once

#include "passes/fold.hpp"
#include "schedule/placement.hpp"

namespace tenon::core {

/// An Evaluator that runs each node as a graph of its own, and shares the results through the
/// model's cache. `find_backends` is called once, when the first node has to run.
Evaluator make_evaluator(std::function<Backends()> find_backends, SharedBytesCache& cache);

}  // namespace tenon::core
