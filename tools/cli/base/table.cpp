#include "base/table.hpp"

#include <algorithm>

namespace tenon::cli {
namespace {

/// Counts UTF-8 code points.
size_t width_of(std::string_view cell) {
  return static_cast<size_t>(std::ranges::count_if(
      cell, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

}  // namespace

void Table::add(Strings row) {
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

std::string Table::text(std::string_view indent) const {
  std::vector<size_t> widths(alignment_.size());
  for (const Strings& row : rows_)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], width_of(row[column]));

  std::string text;
  for (const Strings& row : rows_) {
    std::string line(indent);
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string& cell = row[column];
      const std::string padding(widths[column] - width_of(cell), ' ');
      line += alignment_[column] == 'r' ? concat(padding, cell, "  ") : concat(cell, padding, "  ");
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string Table::section(std::string_view title) const {
  return empty() ? "" : concat(printable(title), '\n', text("  "), '\n');
}

}  // namespace tenon::cli
