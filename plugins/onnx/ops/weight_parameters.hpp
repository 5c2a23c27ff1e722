// Reads the parameters of quantised weights out of constants.
#pragma once

#include <tenon/cpp/graph.hpp>

namespace tenon::onnx {

/// The contents of a known float32, float16 or bfloat16 value.
Result<std::vector<float>> read_scales(Value scales);

/// Small integers, the first in a byte's low bits. Each row starts with a new byte.
struct PackedLayout {
  int64_t bits = 8;
  int64_t rows = 1;
  int64_t row_length = 0;
};

/// Unpacks a known value, whose element type says whether the codes have a sign.
Result<std::vector<int32_t>> unpack_integers(Value packed, PackedLayout layout);

/// Bytes of four 2-bit codes, as bytes of two 4-bit codes.
std::vector<std::byte> widen_2_bit_to_4_bit(Span<const std::byte> packed);

}  // namespace tenon::onnx
