#pragma once

#include <cstdlib>
#include <memory>
#include <span>

#include "base/result.hpp"

namespace tenon::core {

using Bytes = std::span<const std::byte>;

/// Owns zeroed host memory that starts on a cache line. Its address is never null once allocated.
class AlignedBytes {
 public:
  static constexpr size_t alignment = 64;

  AlignedBytes() = default;
  [[nodiscard]] static Result<AlignedBytes> allocate(uint64_t size);
  [[nodiscard]] static Result<AlignedBytes> copy_of(Bytes bytes);

  /// Makes the pages resident at once, which is faster than a fault for each. For bytes that are
  /// all about to be written.
  void populate() const;

  std::byte* data() const { return start_; }
  size_t size() const { return size_; }
  Bytes bytes() const { return {start_, size_}; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };
  std::unique_ptr<void, Free> block_;
  std::byte* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace tenon::core
