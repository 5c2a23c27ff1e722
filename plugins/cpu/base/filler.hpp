#pragma once

#include <cstring>

#include "base/machine.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {

/// Fills memory with copies of one element of 1, 2, 4 or 8 bytes.
class Filler {
 public:
  Filler(const Machine& machine, const void* element, size_t element_size)
      : copy_(machine.simd->indexing->copy_slices) {
    uint64_t word = 0;
    std::memcpy(&word, element, element_size);
    for (size_t size = element_size; size < sizeof word; size *= 2) word |= word << (8 * size);
    words_.fill(word);
  }

  /// Fills `size` bytes at the start of each row.
  void fill(std::byte* to, size_t size, size_t rows = 1, size_t stride = 0) const {
    const auto* pattern = reinterpret_cast<const std::byte*>(words_.data());
    constexpr size_t step = sizeof words_;
    for (size_t row = 0; size >= step && row < rows; ++row) {
      if (words_[0] == 0) {
        std::memset(to + row * stride, 0, size - size % step);
      } else {
        copy_({pattern, to + row * stride, step, size / step, 0, step});
      }
    }
    if (size % step != 0) copy_({pattern, to + size - size % step, size % step, rows, 0, stride});
  }

  /// Like `fill`, on all threads.
  void fill(const Machine& machine, std::byte* to, size_t size) const {
    constexpr size_t page = 4096;
    machine.for_ranges(divide_up(size, page), page / 32, [&](size_t begin, size_t end) {
      fill(to + begin * page, std::min(end * page, size) - begin * page);
    });
  }

 private:
  void (*copy_)(const SliceCopy&);
  std::array<uint64_t, 32> words_;
};

}  // namespace tenon::cpu
