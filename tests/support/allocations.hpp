// A program that links allocations.cpp has the C library's allocation functions replaced, which
// operator new and the plugins use too, so that it can count them.
#pragma once

#include <cstddef>

namespace tenon::test {

size_t allocation_count();

}  // namespace tenon::test
