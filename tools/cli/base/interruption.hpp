// Lets `train` finish its step and save a checkpoint when it gets a signal.
#pragma once

namespace tenon::cli {

/// After this call, SIGINT and SIGTERM are recorded instead of ending the process.
void catch_interruptions();
/// The last signal received, or 0.
int interruption();

}  // namespace tenon::cli
