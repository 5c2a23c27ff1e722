// A program that links allocations.cpp has the C library's allocation functions replaced, which
// operator new and the plugins use too, so that it can count them.
#pragma once

#include <cstddef>

namespace tenon::test {

size_t allocation_count();
/// Has one allocation fail, after so many more have succeeded. SIZE_MAX: none.
void fail_allocation_after(size_t granted);

}  // namespace tenon::test
