// The commands. Each gives what is to be printed on standard output.
#pragma once

#include "options/arguments.hpp"

namespace tenon::cli {

/// The result of a command that checks something.
struct Verdict {
  std::string text;
  bool holds = true;
};

Result<std::string> run(const Invocation& invocation);
Result<std::string> bench(const Invocation& invocation);
Result<std::string> explain(const Invocation& invocation);
Result<std::string> profile(const Invocation& invocation);
Result<std::string> plugins(const Invocation& invocation);
Result<std::string> new_plugin(const Invocation& invocation);
Result<std::string> bundle(const Invocation& invocation);
Result<Verdict> compare(const Invocation& invocation);

// `tenon` hands these over to `tenon-train` and `tenon-conform`: the same command, linked with what
// a deployment does not need.
bool links_training();
Result<std::string> train(const Invocation& invocation);
Result<std::string> explain_training(const Invocation& invocation, const Settings& settings);
Result<Verdict> check_conformance(const Invocation& invocation);

}  // namespace tenon::cli
