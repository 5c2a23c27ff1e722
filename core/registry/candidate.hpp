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
  /// `name` stands in if the manifest is malformed.
  static Candidate read(std::string name, const Result<std::string_view>& manifest_text);

  /// Of its library. Empty if it has none that can be read.
  std::string sha256() const;

  std::string name;
  std::string manifest_path;  ///< Empty for a linked plugin, as is the next.
  std::string library_path;
  PluginEntry linked_entry = nullptr;
  std::optional<Manifest> manifest;  ///< Nothing if it is malformed.
  Result<> usable;
};

}  // namespace tenon::core
