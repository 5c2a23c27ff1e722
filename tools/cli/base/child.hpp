// Runs a third party's code where a crash or a hang can be reported.
#pragma once

#include <functional>

#include "base/text.hpp"

namespace tenon::cli {

struct ChildExit {
  std::string problem;  ///< Such as "it crashed (SIGSEGV)". Empty if the work was finished.
  bool has_hung = false;
};

/// Takes a message without a NUL in it.
using MessageCallback = std::function<void(const std::string&)>;

/// Does `work` in a copy of this process, which must have one thread. What the work tells goes to
/// `hear`, here. The child is killed if it is silent for `patience` seconds, and whatever it prints
/// goes to standard error.
Result<ChildExit> run_in_child(const std::function<void(const MessageCallback& send)>& work,
                               const MessageCallback& receive, uint32_t timeout_s);

}  // namespace tenon::cli
