#include "base/console.hpp"

#include <unistd.h>

#include "base/files.hpp"

namespace tenon::cli {
namespace {

/// A failed write to standard error is ignored, as there is nowhere to report it.
void print_aside(std::string_view text) { static_cast<void>(write_all(STDERR_FILENO, text)); }

}  // namespace

Status print_result(std::string_view text) {
  return write_all(STDOUT_FILENO, text).context("cannot write to standard output");
}

void print_message(std::string_view label, std::string_view message) {
  std::string text = concat(label, ": ");
  for (size_t start = 0; start <= message.size();) {
    const size_t end = std::min(message.find('\n', start), message.size());
    text += printable(message.substr(start, end - start)) + '\n';
    start = end + 1;
  }
  print_aside(text);
}

void print_note(std::string_view message) { print_message("note", printable(message)); }

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) print_aside(concat("\r\033[K", text));
}

}  // namespace tenon::cli
