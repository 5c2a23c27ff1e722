// The checks. They call the plugin, so they run in a child process.
#pragma once

#include "conform/case_runner.hpp"

namespace tenon::cli::conform {

Outcome carry_out(const Bench& bench, const Job& job);

}  // namespace tenon::cli::conform
