// String formatting for messages. This header includes only fmt/core.h, to keep compile times low.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon::core {

std::string formatted_args(fmt::string_view pattern, fmt::format_args args);

/// The shortest decimal text that parses back to the same number.
std::string shortest(float number);
std::string shortest(double number);
std::string rounded(double number, int decimals);

/// Converts floats to strings first, since fmt is built without its large floating-point code.
template <class T>
[[gnu::always_inline]] inline decltype(auto) formattable(const T& argument) {
  if constexpr (std::is_floating_point_v<T>) {
    return shortest(argument);
  } else if constexpr (std::is_base_of_v<std::string_view, T>) {
    return static_cast<const std::string_view&>(argument);
  } else {
    return argument;
  }
}

/// A std::string_view that gets a literal's length at compile time instead of calling strlen. This
/// saves code at the many call sites that name an operator or an attribute.
struct Name : std::string_view {
  template <size_t Size>
  [[gnu::always_inline]] constexpr Name(const char (&literal)[Size])
      : std::string_view(literal, Size - 1) {}
  template <std::convertible_to<std::string_view> Text>
    requires(!std::is_array_v<Text>)
  constexpr Name(const Text& text) : std::string_view(text) {}
  constexpr Name() = default;
};

template <class... Args>
std::string formatted(fmt::format_string<Args...> pattern, Args&&... args) {
  return formatted_args(pattern, fmt::make_format_args(formattable(args)...));
}

template <class Range>
std::string joined(const Range& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) text += formatted("{}{}", std::exchange(before, separator), item);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator);

/// A hint to end an "unknown name" error with: "did you mean 'cpu'?" if one of `known` is close to
/// `wrong`, and otherwise "choose from cpu, reference".
std::string suggestion(std::string_view wrong, const std::vector<std::string>& known);

}  // namespace tenon::core
