#pragma once

#include <tenon/tenon.h>

#include "execute/run_context.hpp"

namespace tenon::core {

/// Passes tasks on to the application's observer, in words. `backends` outlives the result.
Observer observer_for(const tenon_observer& observer, const Backends& backends);

}  // namespace tenon::core
