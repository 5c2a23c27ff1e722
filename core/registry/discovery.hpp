// Finding manifests, and checking them against this machine, without loading anything.
#pragma once

#include <optional>

#include "registry/manifest.hpp"

namespace tenon::core {

struct SearchFolder {
  std::string path;  ///< Absolute.
  bool exists = false;
};

struct Candidate {
  std::string name;  ///< The manifest's, or that of its file if it is malformed.
  std::string manifest_path;
  std::string library_path;
  std::optional<Manifest> manifest;  ///< Nothing if it is malformed.
  Result<> usable;
};

/// The configured folders, then TENON_PLUGIN_PATH, then `tenon` beside this library. The current
/// folder is never implied.
std::vector<SearchFolder> search_folders(const std::vector<std::string>& configured);

/// Every manifest, in search order and sorted within a folder. Only the first of a name is usable.
std::vector<Candidate> discover(const std::vector<SearchFolder>& folders);

}  // namespace tenon::core
