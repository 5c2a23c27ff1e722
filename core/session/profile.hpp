#pragma once

#include "session/session.hpp"

namespace tenon::core {

/// Implements tenon_profile, using temporary sessions. Returns the cost table as JSON.
[[nodiscard]] Result<std::string> profile(const Session& session, BoundInputs inputs,
                                          uint32_t most_runs);

}  // namespace tenon::core
