// Results go to standard output, and everything else to standard error.
#pragma once

#include "base/text.hpp"

namespace tenon::cli {

Status print_result(std::string_view text);

/// Prints the line "`label`: `message`". Safe on any thread.
void print_message(std::string_view label, std::string_view message);
inline void print_note(std::string_view message) { print_message("note", message); }

/// Replaces the progress line, on a terminal only. Empty text clears it.
void show_progress(std::string_view text);

}  // namespace tenon::cli
