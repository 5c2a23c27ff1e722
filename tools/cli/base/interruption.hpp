// Lets a long command finish its step when it is told to stop.
#pragma once

namespace tenon::cli {

/// From now on, Ctrl-C and SIGTERM are only noted.
void catch_interruptions();
/// The signal that has come, or 0.
int interruption();

}  // namespace tenon::cli
