// The stubs that forward training commands to tenon-train.
#include "base/programs.hpp"
#include "commands/commands.hpp"

namespace tenon::cli {

bool links_training() { return false; }

Result<std::string> train(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const std::string program, sibling_program("tenon-train"));
  const Error error = exec_program(program, invocation.arguments);
  if (error.code() != TENON_NOT_FOUND) return error;
  return unsupported("this tenon cannot train: there is no ", program,
                     "; it was built with -Dtrain=disabled, or installed without training");
}

Result<std::string> explain_training(const Invocation& invocation, const Settings& /*settings*/) {
  return train(invocation);
}

}  // namespace tenon::cli
