#include "support/allocations.hpp"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdint>

namespace {
std::atomic<size_t> allocations = 0;
std::atomic<size_t> failing = SIZE_MAX;

bool grants() {
  if (allocations++ != failing) return true;
  errno = ENOMEM;
  return false;
}
}  // namespace

void tenon::test::fail_allocation_after(size_t granted) {
  failing = granted == SIZE_MAX ? granted : allocations + granted;
}

size_t tenon::test::allocation_count() { return allocations; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) noexcept { return grants() ? __libc_malloc(size) : nullptr; }
void* calloc(size_t count, size_t size) noexcept {
  return grants() ? __libc_calloc(count, size) : nullptr;
}
void* realloc(void* block, size_t size) noexcept {
  return grants() ? __libc_realloc(block, size) : nullptr;
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return grants() ? __libc_memalign(alignment, size) : nullptr;
}
int posix_memalign(void** out, size_t alignment, size_t size) noexcept {
  *out = aligned_alloc(alignment, size);
  return *out ? 0 : ENOMEM;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
