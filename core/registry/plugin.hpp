#pragma once

#include <tenon/backend.h>
#include <tenon/importer.h>

#include "registry/candidate.hpp"
#include "registry/owned.hpp"

namespace tenon::core {

/// A loaded plugin: its function tables, and its instance for one runtime.
struct Plugin {
  /// `host` must outlive the result.
  [[nodiscard]] static Result<Plugin> start(PluginEntry entry, const Manifest& manifest,
                                            const PluginOptions& options, const tenon_host* host);

  std::string name;
  std::string version;
  const tenon_host* host = nullptr;
  tenon_backend backend{};
  tenon_importer importer{};
  const void* (*get_extension)(void* instance, const char* id) = nullptr;
  bool prefers_float32 = false;
  bool fuses_weight_casts = false;
  Owned instance;
};

}  // namespace tenon::core
