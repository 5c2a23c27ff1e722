#pragma once

#include <cstdint>

namespace tenon::cli {

/// The most memory that this program has had resident.
uint64_t peak_resident_bytes();

}  // namespace tenon::cli
