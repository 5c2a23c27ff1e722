// Works out a session's state from the model and the options.
#pragma once

#include "passes/constant_folding.hpp"
#include "session/model.hpp"
#include "session/options.hpp"
#include "session/state.hpp"

namespace tenon::core {

struct StatefulGraph {
  Graph graph;
  std::vector<StateSpec> states;
};

/// Applies the session's shapes to the model's graph, pairs its states and feeds, finds the shape
/// in which each starts, and has those that grow do so in place.
[[nodiscard]] Result<StatefulGraph> apply_options(const Model& model, const SessionOptions& options,
                                                  const Evaluator& evaluate);

}  // namespace tenon::core
