#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>

namespace tenon::cli {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Case-insensitive edit distance, in which swapping two adjacent letters counts as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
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
    const size_t distance = std::min(edit_distance(word, name), shortened ? 1 : SIZE_MAX);
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best;
}

/// The length of the UTF-8 character that starts `text`; 0 if it is malformed or a control.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (std::countl_one(static_cast<uint8_t>(byte)) != 1) return 0;
    code = (code << 6U) | (static_cast<uint8_t>(byte) & 0x3FU);
  }
  // Lower code points are controls or overlong encodings.
  constexpr uint32_t least[] = {0xA0, 0x800, 0x10000};
  const auto is_within = [code](uint32_t first, uint32_t last) {
    return code >= first && code <= last;
  };
  const bool is_surrogate = is_within(0xD800, 0xDFFF);
  const bool breaks_or_reorders = is_within(0x2028, 0x202E) || is_within(0x2066, 0x2069);
  return is_within(least[length - 2], 0x10FFFF) && !is_surrogate && !breaks_or_reorders ? length
                                                                                        : 0;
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

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string shown;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    const auto byte = static_cast<uint8_t>(text.front());
    if (length > 0) {
      shown += text.substr(0, length);
    } else {
      shown += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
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

std::string percentage(double fraction) { return with_decimals(100 * fraction, 1) + '%'; }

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
