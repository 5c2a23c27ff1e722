#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace tenon::cli {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Counts the letters to add, drop or change, and the neighbours to swap. Case is ignored.
size_t typing_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> last = older;
  std::vector<size_t> row = older;
  for (size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (size_t i = 1; i <= a.size(); ++i) {
    older = std::exchange(last, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = same_letter(a[i - 1], b[j - 1]) ? 0 : 1;
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + change});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view without_dashes(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

const std::string* closest(std::string_view typed, const Strings& known) {
  const std::string_view word = without_dashes(typed);
  const std::string* best = nullptr;
  size_t best_distance = word.size() / 3 + 1;
  for (const std::string& candidate : known) {
    const std::string_view name = without_dashes(candidate);
    const bool shortened = word.size() >= 3 && name.starts_with(word);
    const size_t distance = std::min(typing_distance(word, name), shortened ? 1 : SIZE_MAX);
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string formatted(double number, std::chars_format format, int precision) {
  std::array<char, 400> text{};  // The largest double has 309 digits.
  return {text.begin(), std::to_chars(text.begin(), text.end(), number, format, precision).ptr};
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  std::string_view gap;
  for (const std::string& part : parts) text.append(std::exchange(gap, separator)).append(part);
  return text;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::string counted(size_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string with_digits(double number, int significant_digits) {
  return formatted(number, std::chars_format::general, significant_digits);
}

std::string with_decimals(double number, int decimals) {
  return formatted(number, std::chars_format::fixed, decimals);
}

std::string byte_amount(uint64_t bytes) {
  constexpr std::array units{" B", " KiB", " MiB", " GiB", " TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return with_decimals(amount, unit == 0 ? 0 : 1) + units[unit];
}

std::string suggest(std::string_view word, const Strings& known, std::string_view plural) {
  if (const std::string* best = closest(word, known)) return concat("did you mean '", *best, "'?");
  if (known.empty()) return concat("there are no ", plural);
  return concat("the ", plural, " are ", join(known));
}

}  // namespace tenon::cli
