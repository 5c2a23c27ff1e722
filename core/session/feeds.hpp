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

/// Creates a StateSpec per feed. A start dimension is dynamic unless the model or options set it.
[[nodiscard]] Result<std::vector<StateSpec>> read_feeds(const Model& model,
                                                        const SessionOptions& options);

/// Applies the session's input shapes to the model's graph, lists its states and feeds with their
/// initial shapes, and rewrites append-only state to grow in place.
[[nodiscard]] Result<StatefulGraph> apply_options(const Model& model, const SessionOptions& options,
                                                  const Evaluator& evaluate);

}  // namespace tenon::core
