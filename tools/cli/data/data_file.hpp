// Bytes that are read at any offset, as they are needed. They are never mapped, since mapped pages
// count as the process's memory.
#pragma once

#include "base/descriptor.hpp"

namespace tenon::cli {

enum class Compression { gzip, raw_deflate };

/// A file, or a part of one. Copies share it.
class DataFile {
 public:
  static Result<DataFile> open(const std::string& path);
  /// An empty file without a name, in TMPDIR or else /var/tmp.
  static Result<DataFile> temporary();

  uint64_t size() const { return size_; }
  /// These fail if the file ends too soon.
  Result<DataFile> part(uint64_t offset, uint64_t size) const;
  Status read(uint64_t offset, Span<char> into) const;
  /// Gives fewer bytes at the file's end.
  Result<std::string> bytes(uint64_t offset, uint64_t most) const;

  /// For a temporary file.
  Status append(std::string_view bytes);
  /// Gives a temporary file. `expected_crc` is for a raw stream, which has no checksum of its own.
  Result<DataFile> inflated(Compression compression, uint32_t expected_crc = 0) const;

 private:
  std::shared_ptr<const Descriptor> file_;
  uint64_t offset_ = 0;
  uint64_t size_ = 0;
};

/// CRC-32, going on from `crc`.
uint32_t checksum(std::string_view bytes, uint32_t crc);

}  // namespace tenon::cli
