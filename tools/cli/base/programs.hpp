// The programs that are installed side by side.
#pragma once

#include "base/text.hpp"

namespace tenon::cli {

/// Its path, whether or not it exists.
Result<std::string> sibling_program(const std::string& name);

/// Returns only if the program cannot take this process over: TENON_NOT_FOUND if it is absent.
Error exec_program(const std::string& program, Strings arguments);

}  // namespace tenon::cli
