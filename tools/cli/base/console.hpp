// Results go to standard output, and everything else to standard error.
#pragma once

#include "base/text.hpp"

namespace tenon::cli {

Status print_result(std::string_view text);

/// Prints "`label`: `message`", with control characters escaped. Thread-safe.
void print_message(std::string_view label, std::string_view message);
/// Prints "note: `message`" on one line; newlines are escaped.
void print_note(std::string_view message);

/// Replaces the progress line, on a terminal only. Empty text clears it.
void show_progress(std::string_view text);

}  // namespace tenon::cli
