#pragma once

#include <tenon/cpp/runtime.hpp>

#include <charconv>

namespace tenon::cli {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
/// Trims each part, and keeps empty ones.
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator = ", ");

/// Escapes control characters and invalid UTF-8, as in \x1b, so that a name read from a file cannot
/// break a line or send commands to the terminal.
std::string printable(std::string_view text);

/// Empty unless all of `text` is a decimal number of this type.
template <class T = int64_t>
std::optional<T> parse_number(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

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

/// Finds the item called `name`, or else fails with "unknown `noun`" and a suggestion.
template <class Item, size_t Count>
Result<const Item*> find_named(const Item (&items)[Count], std::string_view name,
                               std::string_view noun) {
  Strings known;
  for (const Item& item : items)
    if (known.emplace_back(item.name) == name) return &item;
  return invalid("unknown ", noun, " '", name, "'; ", suggest(name, known, concat(noun, 's')));
}

}  // namespace tenon::cli
