#include "api/session_options.hpp"

#include "base/abi.hpp"
#include "host/foreign.hpp"

namespace tenon::core {

Result<SessionOptions> read_options(const tenon_session_options& given) {
  SessionOptions options;
  TRY_ASSIGN(const auto backends, read_array(given.backends, given.backend_count, "backends"));
  for (const char* name : backends) options.backends.push_back(text_or(name));
  if (given.scheduler && *given.scheduler != '\0') options.scheduler = given.scheduler;
  if (given.executor && *given.executor != '\0') options.executor = given.executor;
  if (given.planner && *given.planner != '\0') options.planner = given.planner;
  options.strict = given.strict != 0;
  TRY_ASSIGN(const auto shapes, read_array(given.shapes, given.shape_count, "shapes"));
  for (const tenon_input_shape* entry : shapes) {
    const tenon_input_shape shape = read_struct(entry);
    TRY_ASSIGN(const DimsView dims, read_array(shape.dims, shape.rank, "dims"));
    options.shapes.push_back({text_or(shape.name), {dims.begin(), dims.end()}});
  }
  options.unoptimized = given.unoptimized != 0;
  TRY_ASSIGN(const auto feeds, read_array(given.feeds, given.feed_count, "feeds"));
  for (const tenon_feed* entry : feeds) {
    const tenon_feed feed = read_struct(entry);
    options.feeds.push_back({text_or(feed.output), text_or(feed.input)});
  }
  TRY_ASSIGN(const auto ports,
             read_array(given.device_ports, given.device_port_count, "device_ports"));
  for (const tenon_device_port* entry : ports) {
    const tenon_device_port port = read_struct(entry);
    options.device_ports.push_back({text_or(port.name), text_or(port.backend)});
  }
  TRY_ASSIGN(const auto rules, read_array(given.rules, given.rule_count, "rules"));
  for (const tenon_placement_rule* entry : rules) {
    const tenon_placement_rule rule = read_struct(entry);
    options.rules.push_back({text_or(rule.op), text_or(rule.nodes), text_or(rule.backend)});
  }
  options.costs = text_or(given.costs);
  TRY(read_array(static_cast<std::byte*>(given.arena), given.arena_size, "arena"));
  options.arena = {static_cast<std::byte*>(given.arena), given.arena_size};
  options.time_limit_ms = given.time_limit_ms;
  options.checker = read_struct(given.checker);
  TRY_ASSIGN(const auto checking,
             read_array(options.checker.backends, options.checker.backend_count, "backends"));
  for (const char* name : checking) options.checking_backends.push_back(text_or(name));
  options.splits_regions = options.checker.splits_regions != 0;
  return options;
}

}  // namespace tenon::core
