#include "base/console.hpp"

#include <unistd.h>

#include "base/files.hpp"

namespace tenon::cli {
namespace {

/// If this fails, there is nowhere left to say so.
void print_aside(std::string_view text) { static_cast<void>(write_all(STDERR_FILENO, text)); }

}  // namespace

Status print_result(std::string_view text) {
  return write_all(STDOUT_FILENO, text).context("cannot write to standard output");
}

void print_message(std::string_view label, std::string_view message) {
  print_aside(concat(label, ": ", message, '\n'));
}

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) print_aside(concat("\r\033[K", text));
}

}  // namespace tenon::cli
