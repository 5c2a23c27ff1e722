#pragma once

#include "base/text.hpp"

namespace tenon::cli {

/// The path of the program `name` in the same folder as this one, whether or not it exists.
Result<std::string> sibling_program(const std::string& name);

/// Replaces this process. Returns only on failure, with TENON_NOT_FOUND if `program` is absent.
Error exec_program(const std::string& program, Strings arguments);

}  // namespace tenon::cli
