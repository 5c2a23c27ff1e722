// The only gradient test file that uses the library's internal headers.
#include "gradients/rule_names.hpp"

#include "train/gradients/rules.hpp"

namespace tenon::test {

std::vector<std::string> gradient_rule_names() {
  std::vector<std::string> names;
  for (const auto& rule : core::train::all_gradient_rules()) names.emplace_back(rule.op);
  return names;
}

}  // namespace tenon::test
