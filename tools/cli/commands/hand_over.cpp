// Training, in a `tenon` that does not link it.
#include <filesystem>

#include "base/descriptor.hpp"
#include "commands/commands.hpp"

namespace tenon::cli {
namespace {

/// Returns only if `tenon-train` cannot take this process over.
Error hand_over(Strings arguments) {
  std::error_code error;
  const std::string program =
      std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("tenon-train");
  if (error) return fail(TENON_FAILED, "cannot find where tenon is installed: ", error.message());
  arguments.insert(arguments.begin(), program);
  std::vector<char*> words;
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  if (errno != ENOENT) return last_error(TENON_FAILED).context("cannot start ", program);
  return unsupported("this tenon cannot train: there is no ", program,
                     "; it was built with -Dtrain=disabled, or installed without training");
}

}  // namespace

Result<std::string> train(const Invocation& invocation) { return hand_over(invocation.arguments); }

Result<std::string> explain_training(const Invocation& invocation, const Settings&) {
  return hand_over(invocation.arguments);
}

}  // namespace tenon::cli
