#pragma once

#include <functional>

#include "costs/costs.hpp"
#include "placement/rules.hpp"

namespace tenon::core {

/// How a session places the nodes of all its stages and subgraphs.
struct Policy {
  Rules rules;
  bool splits_regions = false;  ///< For profiling: each piece of a region is a kernel of its own.
  bool uses_heft = false;
  bool has_dynamic_inputs = false;  ///< The model has some that the session gives no whole shape.
  CostTable table;                  ///< As the session's file has it.
  /// Under heft, each backend's part of the table; null for one that is not in it.
  IndexedVector<BackendId, const BackendCosts*> costs;
  /// Under heft, the share of the host's cores that each backend's kernels take.
  IndexedVector<BackendId, double> host_shares;
  std::string table_problem;  ///< Why heft cannot use the table at all; or empty.
  /// Logs only the first message, however many stages have one.
  std::function<void(const std::string&)> warn_once;
};

}  // namespace tenon::core
