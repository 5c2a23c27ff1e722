#pragma once

#include "compile/slots.hpp"
#include "session/feeds.hpp"

namespace tenon::core {

/// Where the caller will bind each input and output of the graph. Both lists are whole.
[[nodiscard]] Result<PortLocations> locate_ports(const StatefulGraph& stateful,
                                                 const SessionOptions& options,
                                                 const Backends& backends);

}  // namespace tenon::core
