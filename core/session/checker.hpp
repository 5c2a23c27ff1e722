#pragma once

#include "execute/run_context.hpp"
#include "session/model.hpp"
#include "session/options.hpp"

namespace tenon::core {

/// Implements the options' tenon_checker. `model` must outlive the result.
[[nodiscard]] Result<Inspector> make_checker(Model& model, const SessionOptions& options);

}  // namespace tenon::core
