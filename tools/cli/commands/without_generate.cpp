// The stubs that forward the commands for language models to tenon-generate.
#include "base/programs.hpp"
#include "commands/commands.hpp"

namespace tenon::cli {

Result<std::string> generate(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const std::string program, sibling_program("tenon-generate"));
  const Error error = exec_program(program, invocation.arguments);
  if (error.code() != TENON_NOT_FOUND) return error;
  return unsupported("this tenon cannot run language models: there is no ", program,
                     "; build it with -Dgenerate=enabled, which needs PCRE2 and utf8proc");
}

Result<std::string> tokenize(const Invocation& invocation) { return generate(invocation); }

Result<std::string> language_model_command(const Invocation& invocation,
                                           const Settings& /*settings*/) {
  return generate(invocation);
}

}  // namespace tenon::cli
