// The cost table as JSON; config/costs.schema.json describes it.
#pragma once

#include "costs/costs.hpp"

namespace tenon::core {

/// The caller adds the file's name to an error.
[[nodiscard]] Result<CostTable> parse_costs(std::string_view text);

/// Returns JSON with one line per curve.
std::string print_costs(const CostTable& table);

}  // namespace tenon::core
