#pragma once

#include "base/limits.hpp"
#include "host/host.hpp"
#include "host/plugin_operators.hpp"

namespace tenon::core {

/// The threads and the plugins. Safe from any thread.
struct Runtime {
  Runtime(size_t threads, Log log, const std::vector<std::string>& plugin_paths,
          std::span<const LinkedPlugin> linked)
      : host(threads, log), registry(plugin_paths, host.table(), linked) {}

  Host host;
  Registry registry;  ///< After the host, so that plugins end first.
  PluginOperators operators{registry};
  Limits limits;
};

}  // namespace tenon::core
