#include "base/table.hpp"

#include <algorithm>

namespace tenon::cli {
namespace {

/// Counts UTF-8 characters, by their first bytes.
size_t width_of(std::string_view cell) {
  return static_cast<size_t>(std::ranges::count_if(
      cell, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

/// Names come from files, and must neither break the row nor steer the terminal.
std::string printable(std::string cell) {
  std::ranges::replace_if(cell, [](char byte) { return static_cast<uint8_t>(byte) < ' '; }, ' ');
  return cell;
}

}  // namespace

std::string Table::text(std::string_view indent) const {
  std::vector<size_t> widths(alignment_.size());
  for (const Strings& row : rows_)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column]));

  std::string text;
  for (const Strings& row : rows_) {
    std::string line(indent);
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string cell = printable(row[column]);
      const std::string padding(widths[column] - width_of(cell), ' ');
      line += alignment_[column] == 'r' ? concat(padding, cell, "  ") : concat(cell, padding, "  ");
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string Table::section(std::string_view title) const {
  return empty() ? "" : concat(title, '\n', text("  "), '\n');
}

}  // namespace tenon::cli
