#include "session/options.hpp"

#include <algorithm>

#include "memory/strategies.hpp"

namespace tenon::core {
namespace {

Result<> check_choice(std::string_view what, const std::string& name,
                      const std::vector<std::string>& known) {
  if (std::ranges::count(known, name) > 0) return {};
  return invalid("there is no {} '{}'; {}", what, name, suggestion(name, known));
}

}  // namespace

Result<> check_options(const SessionOptions& options) {
  TRY(check_choice("scheduler", options.scheduler, {"ordered"}));
  TRY(check_choice("executor", options.executor, {"linear", "dataflow", "parallel"}));
  TRY(find_strategy(options.planner));
  for (const std::string& name : options.backends)
    if (std::ranges::count(options.backends, name) > 1)
      return invalid("backend '{}' is listed twice", name);
  return {};
}

}  // namespace tenon::core
