// The conformance checks. They call the plugin, so they run in a child process.
#pragma once

#include "conform/case_runner.hpp"

namespace tenon::cli::conform {

Outcome run_check(const TestContext& context, const Job& job);

}  // namespace tenon::cli::conform
