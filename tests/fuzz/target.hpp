// Shared by the fuzzers. Each defines `fuzz`, which may get an error but must not crash.
#pragma once

#include <string>
#include <string_view>

namespace tenon::fuzzing {

void fuzz(std::string_view bytes);

/// Writes `bytes` to an in-memory file and returns its path. The next call overwrites it.
std::string as_file(std::string_view bytes);

}  // namespace tenon::fuzzing
