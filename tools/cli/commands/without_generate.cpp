// The stubs that forward the commands for language models to tenon-generate.
#include "base/programs.hpp"
#include "commands/commands.hpp"

namespace tenon::cli {
namespace {

/// Returns only if the program cannot be run.
Error forward_to_generate(const Invocation& invocation) {
  const Result<std::string> found = sibling_program("tenon-generate");
  if (!found) return found.error();
  const std::string& program = *found;
  Error error = exec_program(program, invocation.arguments);
  if (error.code() != TENON_NOT_FOUND) return error;
  return unsupported("this tenon cannot run language models: there is no ", program,
                     "; build it with -Dgenerate=enabled, which needs PCRE2 and utf8proc");
}

}  // namespace

Result<Verdict> generate(const Invocation& invocation) { return forward_to_generate(invocation); }

Result<std::string> tokenize(const Invocation& invocation) {
  return forward_to_generate(invocation);
}

Result<std::string> language_model_command(const Invocation& invocation,
                                           const Settings& /*settings*/) {
  return forward_to_generate(invocation);
}

}  // namespace tenon::cli
