#pragma once

#include "compile/slots.hpp"
#include "session/feeds.hpp"

namespace tenon::core {

/// Resolves the options' device ports. The result has a Location for every input and output.
[[nodiscard]] Result<PortLocations> locate_ports(const StatefulGraph& stateful,
                                                 const SessionOptions& options,
                                                 const Backends& backends);

}  // namespace tenon::core
