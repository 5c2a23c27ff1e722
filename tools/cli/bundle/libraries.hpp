#pragma once

#include "base/text.hpp"

namespace tenon::cli {

struct Library {
  std::string name;  ///< As in DT_NEEDED, without any folder.
  std::string path;
};

/// The transitive dependencies of a loaded library, except the C and C++ runtimes, in the order in
/// which they must be loaded. An empty `path` means this program.
std::vector<Library> libraries_needed_by(const std::string& path);

}  // namespace tenon::cli
