// Translates tenon's operators to XNNPACK subgraph nodes.
#pragma once

#include "region.hpp"

namespace xnnpack {

/// Why the backend declines the node, or null if it supports it.
const char* unsupported_reason(Node node);

/// The node must be supported.
xnn_status add_node(Region& region, Node node);

/// Constants are copied when a region is compiled, and shapes are known by then.
inline bool is_read_at_run(Value value) {
  return !value.is_constant() && value.element() == TENON_FLOAT32;
}

}  // namespace xnnpack
