#pragma once

#include "base/text.hpp"

namespace tenon::cli {

class Table {
 public:
  /// `alignment` has a letter for each column: 'l' for left, or 'r' for right.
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
