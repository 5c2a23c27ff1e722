#pragma once

#include "passes/constant_folding.hpp"

namespace tenon::core {

/// Runs fold_all and inlines each If whose condition is then known, until no such If remains.
[[nodiscard]] Result<Graph> inline_branches(const Graph& graph, const Evaluator& evaluate);

}  // namespace tenon::core
