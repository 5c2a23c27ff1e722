// A cost table. What is read must also be written.
#include "costs/cost_file.hpp"
#include "target.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  if (const auto table = core::parse_costs(bytes)) core::print_costs(*table);
}
