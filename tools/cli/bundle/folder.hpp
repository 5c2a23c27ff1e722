// A folder that is filled beside its place, and takes that only when it is whole.
#pragma once

#include <map>

#include "base/text.hpp"

namespace tenon::cli {

/// Places are relative to it.
class StagingFolder {
 public:
  explicit StagingFolder(const std::string& path);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  /// Copies a file or a folder, following links. A place that another source has is an error.
  Status copy(const std::string& source, const std::string& place);
  /// Copies it into `folder`, under its own name if that is free, and gives its place.
  Result<std::string> copy_into(const std::string& source, const std::string& folder);
  Status write(const std::string& place, std::string_view text);

  /// Gives the size of each file, by its place.
  Result<std::map<std::string, uint64_t>> publish();

 private:
  std::string path_;
  std::string staging_path_;
  std::map<std::string, std::string> sources_;  ///< By place.
};

}  // namespace tenon::cli
