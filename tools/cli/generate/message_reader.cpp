#include "generate/message_reader.hpp"

#include <unistd.h>

#include <iterator>

#include "base/encoding.hpp"

namespace tenon::cli {

MessageReader::MessageReader() : is_interactive_(isatty(STDIN_FILENO) != 0) {}

std::optional<Result<std::string>> MessageReader::next() {
  for (std::string line;;) {
    if (is_interactive_) std::cerr << "> ";
    if (!std::getline(input(), line)) break;
    if (++line_number_ == 1)
      if (const Status decoded = decode_first(line); !decoded) return decoded.error();
    if (const auto offset = find_invalid_utf8(line))
      return invalid("the byte at offset ", *offset, " is not valid UTF-8");
    if (line.ends_with('\r')) line.pop_back();
    if (!trim(line).empty()) return line;
  }
  if (is_interactive_) std::cerr << '\n';
  return std::nullopt;
}

/// Follows the byte-order mark. UTF-16 cannot be split into lines until it is decoded.
Status MessageReader::decode_first(std::string& line) {
  const bool reads_all = is_utf16(line) && !is_interactive_;
  if (reads_all && !std::cin.eof())
    line.append("\n").append(std::istreambuf_iterator<char>(std::cin), {});
  const std::optional<std::string> text = as_utf8(line);
  if (!text) return invalid("standard input is not valid UTF-16; save it as UTF-8");
  line = *text;
  if (reads_all) std::getline(decoded_.emplace(*text), line);
  return {};
}

}  // namespace tenon::cli
