// The operators that the backend takes.
#pragma once

#include "region.hpp"

namespace xnnpack {

/// Why a node is left to the next backend, or null.
const char* objection(Node node);

/// For a node with no objection.
xnn_status add_node(Region& region, Node node);

/// Constants are copied when a region is compiled, and shapes are known by then.
inline bool is_read_at_run(Value value) {
  return !value.is_constant() && value.element() == TENON_FLOAT32;
}

}  // namespace xnnpack
