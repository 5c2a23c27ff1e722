#pragma once

#include <tenon/cpp/graph.hpp>

namespace tenon::onnx {

/// Converts a float32, float16 or bfloat16 constant to floats.
Result<std::vector<float>> read_scales(Value scales);

/// Integers of `bits` each, packed from the low bits of a byte up. Each row starts on a new byte.
struct PackedLayout {
  int64_t bits = 8;
  int64_t rows = 1;
  int64_t row_length = 0;
};

/// Unpacks a constant. Its element type determines whether the integers are signed.
Result<std::vector<int32_t>> unpack_integers(Value packed, PackedLayout layout);

std::vector<std::byte> widen_2_bit_to_4_bit(Span<const std::byte> packed);

}  // namespace tenon::onnx
