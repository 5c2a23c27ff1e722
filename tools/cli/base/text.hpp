// Reading short texts, and wording messages.
#pragma once

#include <tenon/cpp/runtime.hpp>

namespace tenon::cli {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
/// Gives the parts trimmed, empty ones too.
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator = ", ");

/// Names come from files, and must neither break a line nor steer the terminal. Control characters,
/// and bytes that are not UTF-8, become escapes such as \x1b.
std::string printable(std::string_view text);

/// Empty unless all of `text` is a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

/// "1 node", "2 nodes".
std::string counted(size_t count, std::string_view noun);
std::string with_digits(double number, int significant_digits);
std::string with_decimals(double number, int decimals);
/// Such as "12.5%".
std::string percentage(double fraction);
/// Such as "12 B" or "1.5 MiB".
std::string byte_amount(uint64_t bytes);

/// Ends a message about an unknown `word`: "did you mean 'x'?", or else "the `plural` are a, b".
std::string suggest(std::string_view word, const Strings& known, std::string_view plural);

}  // namespace tenon::cli
