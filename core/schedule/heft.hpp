// Heterogeneous earliest finish time, and a search that improves on it.
#pragma once

#include "schedule/workload.hpp"

namespace tenon::core {

/// Takes the jobs by their longest paths to the end, and gives each the site on which it would end
/// first, copies included. Every job can run somewhere.
Assignment earliest_finish(const Workload& workload);

/// The fastest assignment that is found by moving groups of jobs, starting from the one above and
/// from plainer ones. The search has a fixed budget of work, and always gives the same answer.
Assignment find_assignment(const Workload& workload);

}  // namespace tenon::core
