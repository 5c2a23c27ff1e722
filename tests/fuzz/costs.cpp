// Fuzzes the cost table parser, and prints each table that it accepts.
#include "costs/cost_file.hpp"
#include "target.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  if (const auto table = core::parse_costs(bytes)) core::print_costs(*table);
}
