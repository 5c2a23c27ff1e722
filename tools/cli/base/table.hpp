// Text in aligned columns.
#pragma once

#include "base/text.hpp"

namespace tenon::cli {

class Table {
 public:
  /// Has a letter for each column: 'l' aligns it to the left, and 'r' to the right.
  explicit Table(std::string alignment) : alignment_(std::move(alignment)) {}

  void add(Strings row);
  bool empty() const { return rows_.empty(); }

  std::string text(std::string_view indent = "") const;
  /// The title, the indented table and a blank line; or nothing if the table is empty.
  std::string section(std::string_view title) const;

 private:
  std::string alignment_;
  std::vector<Strings> rows_;
};

}  // namespace tenon::cli
