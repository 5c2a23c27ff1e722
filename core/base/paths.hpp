// Paths as plain strings. std::filesystem would bring all of std::locale into a static program.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::core {

/// `path` as seen from the folder that holds `file`.
std::string path_beside(std::string_view file, std::string_view path);

/// As seen from the current folder. An empty path stays empty.
std::string absolute_path(std::string_view path);

/// A relative path without its "." and "..". Nothing unless it leads below where it starts.
std::optional<std::string> path_within(std::string_view path);

}  // namespace tenon::core
