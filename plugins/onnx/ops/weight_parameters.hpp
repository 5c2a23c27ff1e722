#pragma once

#include <tenon/cpp/graph.hpp>

namespace tenon::onnx {

/// A float32, float16 or bfloat16 constant as floats. Aligned float32 is borrowed.
class Scales {
 public:
  static Result<Scales> read(Value stored);
  Span<const float> items() const {
    return converted_.empty() ? borrowed_ : Span<const float>(converted_);
  }

 private:
  Span<const float> borrowed_;
  std::vector<float> converted_;
};

/// Blockwise quantisation parameters.
struct BlockParameters {
  Scales scales;
  std::vector<int32_t> zero_points;  ///< Empty for zeros.
  size_t axis = 0;
  int64_t block_size = 0;

  /// The result points into this object.
  tenon_quantization view() const;
};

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
