#pragma once

#include <tenon/tenon.h>

#include "session/options.hpp"

namespace tenon::core {

/// Copies the caller's options without validating their values; check_options does that.
[[nodiscard]] Result<SessionOptions> read_options(const tenon_session_options& given);

}  // namespace tenon::core
