#include "api/session_options.hpp"

#include "base/abi.hpp"
#include "host/foreign.hpp"

namespace tenon::core {

Result<SessionOptions> read_options(const tenon_session_options& given) {
  SessionOptions options;
  TRY_ASSIGN(options.backends, read_texts(given.backends, given.backend_count, "backends"));
  if (given.scheduler && *given.scheduler != '\0') options.scheduler = given.scheduler;
  if (given.executor && *given.executor != '\0') options.executor = given.executor;
  if (given.planner && *given.planner != '\0') options.planner = given.planner;
  options.strict = given.strict != 0;
  options.quiet_fallbacks = given.quiet_fallbacks != 0;
  TRY_ASSIGN(const auto shapes, read_structs(given.shapes, given.shape_count, "shapes"));
  for (const tenon_input_shape& shape : shapes) {
    TRY_ASSIGN(const DimsView dims, read_array(shape.dims, shape.rank, "dims"));
    options.shapes.push_back({text_or(shape.name), {dims.begin(), dims.end()}});
  }
  options.unoptimized = given.unoptimized != 0;
  TRY_ASSIGN(const auto feeds, read_structs(given.feeds, given.feed_count, "feeds"));
  for (const tenon_feed& feed : feeds)
    options.feeds.push_back({text_or(feed.output), text_or(feed.input)});
  TRY_ASSIGN(const auto ports,
             read_structs(given.device_ports, given.device_port_count, "device_ports"));
  for (const tenon_device_port& port : ports)
    options.device_ports.push_back({text_or(port.name), text_or(port.backend)});
  TRY_ASSIGN(const auto rules, read_structs(given.rules, given.rule_count, "rules"));
  for (const tenon_placement_rule& rule : rules)
    options.rules.push_back({text_or(rule.op), text_or(rule.nodes), text_or(rule.backend)});
  if (given.cache) {
    const tenon_cache_options cache = read_struct(given.cache);
    options.cache = {cache.element, cache.capacity, text_or(cache.mask), text_or(cache.logits)};
  }
  options.costs = text_or(given.costs);
  TRY(read_array(static_cast<std::byte*>(given.arena), given.arena_size, "arena"));
  options.arena = {static_cast<std::byte*>(given.arena), given.arena_size};
  options.time_limit_ms = given.time_limit_ms;
  options.checker = read_struct(given.checker);
  TRY_ASSIGN(options.checking_backends,
             read_texts(options.checker.backends, options.checker.backend_count, "backends"));
  options.splits_regions = options.checker.splits_regions != 0;
  return options;
}

}  // namespace tenon::core
