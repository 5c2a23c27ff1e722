#pragma once

#include <functional>

#include "base/text.hpp"

namespace tenon::cli {

struct ChildExit {
  std::string problem;  ///< Such as "it crashed (SIGSEGV)". Empty if the work was finished.
  bool has_hung = false;
};

/// The message must not contain a NUL byte.
using MessageCallback = std::function<void(const std::string&)>;

/// Forks and runs `work`, so that a plugin's crash or hang can be reported. The caller must be
/// single-threaded. Messages that `work` sends go to `receive` in the parent, and its standard
/// output to standard error. The child is killed if it sends nothing for `timeout_s` seconds.
Result<ChildExit> run_in_child(const std::function<void(const MessageCallback& send)>& work,
                               const MessageCallback& receive, uint32_t timeout_s);

}  // namespace tenon::cli
