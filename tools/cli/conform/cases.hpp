// The cases that are offered to a backend.
#pragma once

#include "base/text.hpp"

namespace tenon::cli::conform {

/// Every line of cases/*.txt, with each of its alternatives and in each form that applies. Plain
/// guesses are added for the `custom` operators, each named as "domain.Name/version".
Strings all_cases(const Strings& custom);

}  // namespace tenon::cli::conform
