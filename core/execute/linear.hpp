#pragma once

#include "schedule/plan.hpp"

namespace tenon::core {

/// Runs an attached, bound plan's tasks one after another on the calling thread. No work is left
/// queued, also after a failure. Allocates nothing unless it fails.
[[nodiscard]] Result<> run_linear(const Plan& plan);

}  // namespace tenon::core
