#include "base/programs.hpp"

#include <filesystem>

#include "base/descriptor.hpp"

namespace tenon::cli {

Result<std::string> sibling_program(const std::string& name) {
  std::error_code error;
  std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return fail(TENON_FAILED, "cannot find where tenon is installed: ", error.message());
  return own.replace_filename(name).native();
}

Error exec_program(const std::string& program, Strings arguments) {
  arguments.insert(arguments.begin(), program);
  std::vector<char*> words;
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execv(program.c_str(), words.data());
  return last_error(errno == ENOENT ? TENON_NOT_FOUND : TENON_FAILED)
      .context("cannot start ", program);
}

}  // namespace tenon::cli
