#pragma once

#include "passes/constant_folding.hpp"

namespace tenon::core {

/// Folds constants and quantisation, and replaces each If whose condition that settles by the
/// branch that it takes.
[[nodiscard]] Result<Graph> inline_branches(const Graph& graph, const Evaluator& evaluate);

}  // namespace tenon::core
