// The stub that forwards `conform` to tenon-conform.
#include "base/programs.hpp"
#include "commands/commands.hpp"

namespace tenon::cli {

Result<Verdict> check_conformance(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const std::string program, sibling_program("tenon-conform"));
  const Error error = exec_program(program, invocation.arguments);
  if (error.code() != TENON_NOT_FOUND) return error;
  return unsupported("there is no ", program, "; a bundle and a static build leave it out");
}

}  // namespace tenon::cli
