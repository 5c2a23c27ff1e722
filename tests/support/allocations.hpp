// Linking allocations.cpp replaces malloc and its relatives, so that a test can count allocations
// or make one fail. This covers operator new and the plugins too.
#pragma once

#include <cstddef>

namespace tenon::test {

size_t allocation_count();
/// Makes one allocation fail after `granted` more have succeeded. SIZE_MAX turns this off.
void fail_allocation_after(size_t granted);

}  // namespace tenon::test
