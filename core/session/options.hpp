#pragma once

#include <tenon/tenon.h>

#include "passes/fix_inputs.hpp"

namespace tenon::core {

/// See tenon_feed.
struct Feed {
  std::string output;
  std::string input;
};

/// See tenon_device_port.
struct DevicePort {
  std::string name;
  std::string backend;
};

/// See tenon_placement_rule. An unset field is empty.
struct PlacementRule {
  std::string op;
  std::string nodes;
  std::string backend;
};

/// See tenon_cache_options. An unset name is empty.
struct CacheOptions {
  tenon_element element = TENON_UNDEFINED;
  uint64_t capacity = 0;
  std::string mask;
  std::string logits;
};

/// See tenon_session_options.
struct SessionOptions {
  std::vector<std::string> backends;
  std::string scheduler = "ordered";
  std::string executor = "linear";
  std::string planner = "best";
  bool strict = false;
  bool quiet_fallbacks = false;
  std::vector<InputShape> shapes;
  bool unoptimized = false;
  std::vector<Feed> feeds;
  std::optional<CacheOptions> cache;
  std::vector<DevicePort> device_ports;
  std::vector<PlacementRule> rules;
  std::string costs;
  bool splits_regions = false;  ///< Compile each layer of a region as a separate kernel.
  std::span<std::byte> arena;
  uint64_t time_limit_ms = 0;
  tenon_checker checker{};  ///< Use `checking_backends` instead of its borrowed list.
  std::vector<std::string> checking_backends;
};

/// Rejects an unknown scheduler, executor or planner, a repeated backend, and a malformed rule.
[[nodiscard]] Result<> check_options(const SessionOptions& options);

}  // namespace tenon::core
