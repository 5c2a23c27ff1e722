// The JSON of reports. This header is slow to compile, so only their sources include it.
#pragma once

#include <nlohmann/json.hpp>

namespace tenon::core {

using Json = nlohmann::json;

struct Member {
  const char* key;
  mutable Json value;  ///< So that it can be moved out of a list.
};

/// Takes far less code where it is called than Json's own list does.
[[gnu::noinline]] inline Json object(std::initializer_list<Member> members) {
  Json made = Json::object();
  for (const Member& member : members) made[member.key] = std::move(member.value);
  return made;
}

/// Names come from files, and need not be UTF-8.
inline std::string report_text(const Json& report) {
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tenon::core
