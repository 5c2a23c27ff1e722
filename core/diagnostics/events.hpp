#pragma once

#include <tenon/tenon.h>

#include "execute/run_context.hpp"

namespace tenon::core {

/// Converts each TaskEvent to a tenon_event for `observer`. `backends` must outlive the result.
Observer observer_for(const tenon_observer& observer, const Backends& backends);

}  // namespace tenon::core
