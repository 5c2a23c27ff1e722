#define FMT_HEADER_ONLY
// Keeps std::locale, which no message uses, out of a static program.
#define FMT_STATIC_THOUSANDS_SEPARATOR ','
#define FMT_USE_FLOAT 0
#define FMT_USE_DOUBLE 0
#define FMT_USE_LONG_DOUBLE 0
#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace tenon::core {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= to.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

template <class Real>
std::string digits_of(Real number) {
  char digits[32];
  return {&digits[0], std::to_chars(std::begin(digits), std::end(digits), number).ptr};
}

}  // namespace

std::string shortest(float number) { return digits_of(number); }

std::string shortest(double number) { return digits_of(number); }

std::string rounded(double number, int decimals) {
  int64_t unit = 1;
  for (int i = 0; i < decimals; ++i) unit *= 10;
  if (std::isnan(number) || number < 0 || number >= 1e12) return shortest(number);
  const int64_t parts = std::llround(number * static_cast<double>(unit));
  return formatted("{}.{:0{}}", parts / unit, parts % unit, decimals);
}

std::string formatted_args(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  return parts;
}

std::string suggestion(std::string_view wrong, const std::vector<std::string>& known) {
  if (known.empty()) return "there are none";
  const auto distance = [&](const std::string& name) { return edit_distance(wrong, name); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= 2 && distance(nearest) < wrong.size())
    return formatted("did you mean '{}'?", nearest);
  return formatted("choose from {}", joined(known));
}

}  // namespace tenon::core
