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

/// Applies the session's input shapes to the model's graph, lists its states and feeds with their
/// initial shapes, and rewrites append-only state to grow in place.
[[nodiscard]] Result<StatefulGraph> apply_options(const Model& model, const SessionOptions& options,
                                                  const Evaluator& evaluate);

}  // namespace tenon::core
