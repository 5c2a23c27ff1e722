// The commands. Each gives what is to be printed on standard output.
#pragma once

#include "options/arguments.hpp"

namespace tenon::cli {

Result<std::string> run(const Invocation& invocation);
Result<std::string> bench(const Invocation& invocation);
Result<std::string> explain(const Invocation& invocation);
Result<std::string> profile(const Invocation& invocation);
Result<std::string> plugins(const Invocation& invocation);
Result<std::string> new_plugin(const Invocation& invocation);

// `tenon` hands these two over to `tenon-train`, which is the same command linked with training.
Result<std::string> train(const Invocation& invocation);
Result<std::string> explain_training(const Invocation& invocation, const Settings& settings);

}  // namespace tenon::cli
