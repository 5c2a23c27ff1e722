#include "decoding/session_options.hpp"

namespace tenon::generate {

Result<SessionOptions> copy_session_options(const tenon_session_options* given) {
  const tenon_session_options from = copy_struct(given);
  if (from.shape_count > 0 || from.feed_count > 0 || from.device_port_count > 0 || from.cache)
    return invalid("a generator sets its session's shapes, feeds, device ports and cache itself");
  if (from.checker) return invalid("a generator takes no checker");
  if ((from.backend_count > 0 && !from.backends) || (from.rule_count > 0 && !from.rules))
    return invalid("a list in the session's options is NULL");
  const auto copy_text = [](const char* text, std::string& into) {
    if (text) into = text;
  };
  SessionOptions options;
  for (const char* backend : Span(from.backends, from.backend_count))
    copy_text(backend, options.backends.emplace_back());
  for (const tenon_placement_rule* lent : Span(from.rules, from.rule_count)) {
    const tenon_placement_rule rule = copy_struct(lent);
    PlacementRule& copy = options.rules.emplace_back();
    copy_text(rule.op, copy.op);
    copy_text(rule.nodes, copy.nodes);
    copy_text(rule.backend, copy.backend);
  }
  copy_text(from.scheduler, options.scheduler);
  copy_text(from.executor, options.executor);
  copy_text(from.planner, options.planner);
  copy_text(from.costs, options.costs);
  options.strict = from.strict != 0;
  options.unoptimized = from.unoptimized != 0;
  options.arena = {static_cast<std::byte*>(from.arena), from.arena_size};
  options.time_limit_ms = from.time_limit_ms;
  options.quiet_fallbacks = from.quiet_fallbacks != 0;
  return options;
}

}  // namespace tenon::generate
