#pragma once

#include "execute/run_context.hpp"
#include "session/model.hpp"
#include "session/options.hpp"

namespace tenon::core {

/// Does what the options' tenon_checker asks for. `model` outlives the result.
[[nodiscard]] Result<Inspector> make_checker(Model& model, const SessionOptions& options);

}  // namespace tenon::core
