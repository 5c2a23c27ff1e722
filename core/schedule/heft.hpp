// HEFT (heterogeneous earliest finish time) scheduling, and a local search that improves on it.
#pragma once

#include "schedule/workload.hpp"

namespace tenon::core {

/// Plain HEFT: takes the jobs by longest path to the end, and gives each to the device where it
/// would finish first, including copies. Every job must be able to run on some device.
Assignment earliest_finish(const Workload& workload);

/// Runs a local search from HEFT and from two simpler assignments, and returns the fastest result.
/// The search has a fixed work budget and is deterministic.
Assignment find_assignment(const Workload& workload);

}  // namespace tenon::core
