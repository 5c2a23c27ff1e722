#pragma once

#include "diagnostics/report_json.hpp"
#include "execute/engine.hpp"

namespace tenon::core {

/// Reports total memory use, the size of each space, and the arena layout of each planned stage.
Json explain_memory(const CompileContext& context, std::span<const Engine* const> stages);

}  // namespace tenon::core
