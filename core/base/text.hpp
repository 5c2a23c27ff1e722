// Wording for messages. Only fmt's light header is included here; text.cpp holds the rest.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon::core {

std::string formatted_args(fmt::string_view pattern, fmt::format_args args);

template <class... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... args) {
  return formatted_args(pattern, fmt::make_format_args(args...));
}

template <class Range>
std::string joined(const Range& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) text += formatted("{}{}", std::exchange(before, separator), item);
  return text;
}

/// Ends a message about a wrong name: "did you mean 'cpu'?" if one of `known` is close to it, and
/// otherwise "choose from cpu, reference".
std::string suggestion(std::string_view wrong, const std::vector<std::string>& known);

}  // namespace tenon::core
