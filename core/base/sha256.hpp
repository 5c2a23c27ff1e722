#pragma once

#include "base/aligned_bytes.hpp"

namespace tenon::core {

/// The SHA-256 digest (FIPS 180-4), as 64 lower-case hexadecimal digits.
std::string sha256(Bytes message);

}  // namespace tenon::core
