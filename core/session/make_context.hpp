#pragma once

#include "execute/runnable.hpp"
#include "session/contexts.hpp"
#include "session/model.hpp"
#include "session/options.hpp"

namespace tenon::core {

/// Checks the options and starts the backends that they name. `contexts` must outlive the result.
[[nodiscard]] Result<CompileContext> make_compile_context(Model& model,
                                                          const SessionOptions& options,
                                                          Contexts& contexts);

/// Creates a Compiler with a new Workspace, and the executor that `context` selects.
Compiler make_compiler(CompileContext context, Host& host);

}  // namespace tenon::core
