#pragma once

#include "execute/late_outputs.hpp"

namespace tenon::core {

/// Runs an attached, bound plan's tasks one after another on the calling thread. No work is left
/// queued, also after a failure. Allocates nothing unless it fails.
[[nodiscard]] Result<> run_linear(Plan& plan, const OutputSizer& size);

}  // namespace tenon::core
