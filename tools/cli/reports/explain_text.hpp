#pragma once

#include "reports/json.hpp"

namespace tenon::cli {

std::string explain_text(const Json& report);

}  // namespace tenon::cli
