#pragma once

#include "base/aligned_bytes.hpp"

namespace tenon::core {

/// A file mapped for reading, or the application's copy of one.
class MappedFile {
 public:
  /// The error gives the cause; the caller names the file.
  [[nodiscard]] static Result<std::shared_ptr<const MappedFile>> open(const std::string& path);
  static std::shared_ptr<const MappedFile> borrow(Bytes bytes);

  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Bytes bytes() const { return {static_cast<const std::byte*>(address_), size_}; }
  std::string_view text() const { return {static_cast<const char*>(address_), size_}; }
  bool contains(Bytes part) const;

  /// Gives the resident pages back. They stay readable, and are loaded again when touched.
  void page_out() const;

 private:
  void* address_ = nullptr;
  size_t size_ = 0;
  bool is_mapped_ = false;
};

}  // namespace tenon::core
