#pragma once

#include <string>
#include <vector>

namespace tenon::test {

/// The operators in the library's table of gradient rules.
std::vector<std::string> gradient_rule_names();

}  // namespace tenon::test
