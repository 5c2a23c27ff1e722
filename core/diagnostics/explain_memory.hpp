// The part of a plan's report that is about memory.
#pragma once

#include "diagnostics/report_json.hpp"
#include "execute/engine.hpp"

namespace tenon::core {

/// The totals, the sizes by space, and the blocks in the arenas of each stage that has a plan.
Json explain_memory(const CompileContext& context, std::span<const Engine* const> stages);

}  // namespace tenon::core
