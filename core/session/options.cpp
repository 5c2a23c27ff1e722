#include "session/options.hpp"

#include <algorithm>

#include "memory/strategies.hpp"

namespace tenon::core {
namespace {

Result<> check_option_value(std::string_view what, const std::string& name,
                            const std::vector<std::string>& known) {
  if (std::ranges::count(known, name) > 0) return {};
  return invalid("there is no {} '{}'; {}", what, name, suggestion(name, known));
}

Result<> check_rule(const PlacementRule& rule) {
  if (!rule.op.empty() && !rule.nodes.empty())
    return invalid("a placement rule names both operator '{}' and nodes '{}'; it takes one of them",
                   rule.op, rule.nodes);
  if (rule.op.empty() && rule.nodes.empty())
    return invalid("a placement rule for backend '{}' names neither an operator nor nodes",
                   rule.backend);
  if (rule.backend.empty())
    return invalid("the placement rule for '{}{}' names no backend", rule.op, rule.nodes);
  return {};
}

}  // namespace

Result<> check_options(const SessionOptions& options) {
  TRY(check_option_value("scheduler", options.scheduler, {"ordered", "heft"}));
  TRY(check_option_value("executor", options.executor, {"linear", "dataflow", "parallel"}));
  TRY(find_strategy(options.planner));
  for (const std::string& name : options.backends)
    if (std::ranges::count(options.backends, name) > 1)
      return invalid("backend '{}' is listed twice", name);
  for (const PlacementRule& rule : options.rules) TRY(check_rule(rule));
  return {};
}

}  // namespace tenon::core
