#pragma once

#include <zlib.h>

#include "base/aligned_bytes.hpp"

namespace tenon::core::train {

/// The CRC-32 of gzip and PNG. Pass the previous result as `before` to continue a checksum.
inline uint32_t checksum(Bytes bytes, uint32_t before = 0) {
  if (bytes.empty()) return before;  // zlib resets the checksum on a null pointer.
  return static_cast<uint32_t>(
      crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace tenon::core::train
