#pragma once

#include "base/aligned_bytes.hpp"

namespace tenon::core {

/// A read-only memory-mapped file, or a buffer that the application lends in place of a file.
class MappedFile {
 public:
  /// The error message omits the path, so the caller should add it.
  [[nodiscard]] static Result<std::shared_ptr<const MappedFile>> open(const std::string& path);
  static std::shared_ptr<const MappedFile> borrow(Bytes bytes);

  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Bytes bytes() const { return {static_cast<const std::byte*>(address_), size_}; }
  std::string_view text() const { return {static_cast<const char*>(address_), size_}; }
  bool contains(Bytes part) const;

  /// Releases the resident pages. They stay readable, and are read from the file again on access.
  void page_out() const;

 private:
  void* address_ = nullptr;
  size_t size_ = 0;
  bool is_mapped_ = false;
};

}  // namespace tenon::core
