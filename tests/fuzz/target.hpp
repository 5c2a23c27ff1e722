// What the fuzzers have in common. Each defines `fuzz`, for which an error is a fine result.
#pragma once

#include <string>
#include <string_view>

namespace tenon::fuzzing {

void fuzz(std::string_view bytes);

/// The path of a file with these contents, until the next call.
std::string as_file(std::string_view bytes);

}  // namespace tenon::fuzzing
