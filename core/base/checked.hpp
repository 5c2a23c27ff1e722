// Overflow-checked arithmetic, for untrusted numbers such as those in a model file.
#pragma once

#include <cstdint>

#include "base/result.hpp"

namespace tenon::core {

[[nodiscard]] inline Result<int64_t> checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) return invalid("{} + {} overflows", a, b);
  return sum;
}

[[nodiscard]] inline Result<int64_t> checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return invalid("{} x {} overflows", a, b);
  return product;
}

/// `alignment` is a power of two.
constexpr uint64_t align_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

}  // namespace tenon::core
