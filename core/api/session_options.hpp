#pragma once

#include <tenon/tenon.h>

#include "session/options.hpp"

namespace tenon::core {

/// Copies the caller's options. check_options judges their values.
[[nodiscard]] Result<SessionOptions> read_options(const tenon_session_options& given);

}  // namespace tenon::core
