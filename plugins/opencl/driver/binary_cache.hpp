// Built programs on disk. It only ever saves time: what cannot be read or written is done without.
#pragma once

#include <tenon/cpp/result.hpp>

#include <filesystem>

namespace tenon::opencl {

/// May be used by several threads and processes at once.
class BinaryCache {
 public:
  /// `option` is "default", "off" or a folder.
  explicit BinaryCache(std::string_view option);

  bool is_on() const { return !folder_.empty(); }
  /// `key` is all that the binary depends on. Nothing if its file is missing, damaged or stale.
  std::optional<std::string> load(const std::string& key) const;
  Status store(const std::string& key, const std::string& binary) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace tenon::opencl
