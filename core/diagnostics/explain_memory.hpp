// The part of a plan's report that is about memory.
#pragma once

#include "execute/engine.hpp"
#include "diagnostics/report_json.hpp"

namespace tenon::core {

/// The totals, the sizes by space, and the blocks in the arenas of each stage that has a plan.
Json explain_memory(const Environment& environment, std::span<const Engine* const> stages);

}  // namespace tenon::core
