#pragma once

#include "base/limits.hpp"
#include "host/host.hpp"
#include "host/plugin_operators.hpp"

namespace tenon::core {

/// Implements tenon_runtime: the thread pool and the plugins. Thread-safe.
struct Runtime {
  Runtime(size_t threads, Log log, const std::vector<std::string>& plugin_paths,
          std::span<const LinkedPlugin> linked)
      : host(threads, log), registry(plugin_paths, host.table(), linked) {}

  Host host;
  Registry registry;  ///< Declared after `host`, so that plugins are destroyed first.
  PluginOperators operators{registry};
  Limits limits;
};

}  // namespace tenon::core
