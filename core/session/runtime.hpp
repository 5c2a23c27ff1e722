#pragma once

#include "host/host.hpp"
#include "registry/registry.hpp"

namespace tenon::core {

/// The threads and the plugins. Safe from any thread.
struct Runtime {
  Runtime(size_t threads, Log log, const std::vector<std::string>& plugin_paths)
      : host(threads, log), registry(plugin_paths, host.table()) {}

  Host host;
  Registry registry;  ///< After the host, so that plugins end first.
};

}  // namespace tenon::core
