#pragma once

#include <filesystem>

#include "base/aligned_bytes.hpp"
#include "ir/views.hpp"

namespace tenon::core::train {

/// A file that is written beside another, and then takes its place in one step. Until then, and
/// after any failure, the old one is untouched. Every error is TENON_FAILED and names the path.
class AtomicFile : NonCopyable {
 public:
  /// If `path` is a symbolic link, it is the file behind it that will be replaced.
  explicit AtomicFile(std::string path) : path_(std::move(path)) {}
  ~AtomicFile();

  /// Comes first. Clears away what a process that was killed has left of its own attempt.
  [[nodiscard]] Result<> start();
  [[nodiscard]] Result<> append(Bytes bytes);
  /// Waits until all is stored, so that `commit` needs no more room.
  [[nodiscard]] Result<> flush();
  [[nodiscard]] Result<> commit();

 private:
  Result<> find_target();
  Result<> create_temporary();
  Failure failure(std::string_view cause) const;
  Failure failure(int error_number) const;

  std::string path_;
  std::filesystem::path target_, temporary_;
  int descriptor_ = -1;  ///< Of the temporary file, which is locked for as long as it is open.
  uint64_t size_ = 0;
};

}  // namespace tenon::core::train
