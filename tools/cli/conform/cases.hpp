#pragma once

#include "base/text.hpp"

namespace tenon::cli::conform {

/// Expands every line of cases/*.txt into its {a;b} alternatives and type variants. Also adds
/// generic cases for the `custom` operators, which are named "domain.Name/version".
Strings all_cases(const Strings& custom);

}  // namespace tenon::cli::conform
