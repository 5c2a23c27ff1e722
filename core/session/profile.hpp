#pragma once

#include "session/session.hpp"

namespace tenon::core {

/// See tenon_profile. It runs sessions of its own, and gives the table as text.
[[nodiscard]] Result<std::string> profile(const Session& session, BoundInputs inputs,
                                          uint32_t most_runs);

}  // namespace tenon::core
