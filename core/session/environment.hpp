#pragma once

#include "schedule/program.hpp"
#include "session/contexts.hpp"
#include "session/model.hpp"
#include "session/options.hpp"

namespace tenon::core {

/// Checks the options and starts the backends that they name. `contexts` outlives the result.
[[nodiscard]] Result<Environment> make_environment(Model& model, const SessionOptions& options,
                                                   Contexts& contexts);

}  // namespace tenon::core
