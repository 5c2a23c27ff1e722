#pragma once

#include <tenon/plugin.h>

#include "base/result.hpp"

namespace tenon::core {

using PluginEntry = decltype(&tenon_plugin_entry);

/// Loads the library at an absolute path, for the rest of the process, and finds its entry point.
[[nodiscard]] Result<PluginEntry> load_entry(const std::string& path);

}  // namespace tenon::core
