#pragma once

#include <iostream>
#include <optional>
#include <sstream>

#include "base/text.hpp"

namespace tenon::cli {

/// Reads a conversation's messages from standard input, a line at a time.
class MessageReader {
 public:
  MessageReader();

  /// The next line that is not blank, or why it cannot be decoded. Nullopt at the end.
  std::optional<Result<std::string>> next();

  /// That of the last message, from 1.
  size_t line_number() const { return line_number_; }
  bool is_interactive() const { return is_interactive_; }

 private:
  std::istream& input() { return decoded_ ? *decoded_ : std::cin; }
  Status decode_first(std::string& line);

  bool is_interactive_;
  size_t line_number_ = 0;
  std::optional<std::istringstream> decoded_;  ///< Replaces an input that is UTF-16.
};

}  // namespace tenon::cli
