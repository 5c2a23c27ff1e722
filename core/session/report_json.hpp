// The JSON of reports. This header is slow to compile, so only their sources include it.
#pragma once

#include <nlohmann/json.hpp>

namespace tenon::core {

using Json = nlohmann::json;

/// Names come from files, and need not be UTF-8.
inline std::string report_text(const Json& report) {
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tenon::core
