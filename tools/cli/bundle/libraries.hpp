// The shared libraries that loaded code needs.
#pragma once

#include "base/text.hpp"

namespace tenon::cli {

struct Library {
  std::string name;  ///< By which it is asked for.
  std::string path;
};

/// All that a loaded library needs beyond the C and C++ runtimes, each after those that it needs
/// itself. An empty path stands for this program.
std::vector<Library> libraries_needed_by(const std::string& path);

}  // namespace tenon::cli
