#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::cli {

/// Text without its byte-order mark, which is also what tells UTF-16. Nothing if that is damaged.
std::optional<std::string> as_utf8(std::string_view bytes);

bool is_utf16(std::string_view bytes);

}  // namespace tenon::cli
