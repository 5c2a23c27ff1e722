#pragma once

#include "schedule/rules.hpp"

namespace tenon::core {

/// How a session places the nodes of all its stages and subgraphs.
struct Policy {
  Rules rules;
  bool splits_regions = false;  ///< Each node of a region is a kernel of its own.
};

}  // namespace tenon::core
