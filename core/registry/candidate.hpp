// A plugin that has been found, and checked against this machine without loading anything.
#pragma once

#include <tenon/plugin.h>

#include <optional>

#include "registry/manifest.hpp"

namespace tenon::core {

using PluginEntry = decltype(&tenon_plugin_entry);

/// See tenon_linked_plugin.
struct LinkedPlugin {
  std::string_view manifest;
  PluginEntry entry = nullptr;
};

struct Candidate {
  /// `name` is used only if the manifest cannot be parsed.
  static Candidate read(std::string name, const Result<std::string_view>& manifest_text);

  /// The hash of the plugin's library, or "" if that cannot be read.
  std::string sha256() const;

  std::string name;
  std::string manifest_path;  ///< Both paths are empty for a linked plugin.
  std::string library_path;
  PluginEntry linked_entry = nullptr;
  std::optional<Manifest> manifest;  ///< Unset if the manifest cannot be parsed.
  Result<> usable;
};

}  // namespace tenon::core
