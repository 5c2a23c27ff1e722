// Quantisation parameters, and element-by-element access to float and quantised tensors.
#pragma once

#include <tenon/cpp/fusion.hpp>

#include "ukernels/integer/kernels.hpp"

namespace tenon::cpu {

/// Returns nullopt unless the value is float32, or is quantised per tensor to 8 or 16 bits with a
/// normal scale below 1e30 and a zero point within the range of its type.
std::optional<Encoding> encoding_of(Value value);
/// Like `encoding_of`, but returns nullopt for float32 too.
std::optional<Encoding> integer_encoding_of(Value value);
/// The encoding (scale 1, zero point 0) of an unquantised 8-bit, 16-bit or int32 type.
std::optional<Encoding> plain_encoding_of(tenon_element element);

constexpr size_t size_of(Storage storage) {
  return storage <= Storage::uint8 ? 1 : storage <= Storage::uint16 ? 2 : 4;
}

/// In bytes, so 0 for 4-bit types.
inline size_t element_size(Value value) { return tenon_element_bits(value.element()) / 8; }

/// Calls `body` with a value of the unsigned integer type that has `size` bytes.
template <class Body>
void with_word_of(size_t size, const Body& body) {
  if (size == 1) body(uint8_t{});
  if (size == 2) body(uint16_t{});
  if (size == 4) body(uint32_t{});
  if (size == 8) body(uint64_t{});
}

/// Rounds half to even and saturates. NaN becomes the zero point.
int32_t quantize(float real, const Encoding& encoding);

/// Whether StoredNumbers can read the value: float32, or quantised integers of 4 to 64 bits.
bool is_real(Value value);
/// Whether elements can be copied bytewise between the two values without requantising.
bool same_representation(Value a, Value b);

/// A non-owning view of a tensor's elements. The shape must be static. The bytes may be unaligned.
class StoredNumbers {
 public:
  StoredNumbers(TypeView type, const std::byte* bytes);
  explicit StoredNumbers(Value constant)
      : StoredNumbers(constant.type(), constant.bytes().data()) {}

  /// The index of the scale and zero point that apply to element `index`.
  size_t parameter_of(size_t index) const {
    if (axis_size_ == 0) return 0;
    const size_t position = index / inner_ % axis_size_;
    if (block_size_ == 0) return position;
    return (index / inner_ / axis_size_ * blocks_ + position / block_size_) * inner_ +
           index % inner_;
  }
  float scale(size_t parameter) const { return scales_ ? scales_[parameter] : 1; }
  int32_t zero(size_t parameter) const { return zeros_ ? zeros_[parameter] : 0; }

  int64_t integer(size_t index) const {
    if (bits_ > 8) return wide_integer(index);
    return int64_t{offset_binary(index)} - bias_;
  }
  /// A 4- or 8-bit element plus `offset()`, which maps the type's minimum to 0.
  uint8_t offset_binary(size_t index) const {
    const auto byte = static_cast<unsigned>(bytes_[bits_ == 8 ? index : index / 2]);
    return (bits_ == 8 ? byte : (byte >> (index % 2 * 4)) & 15U) ^ bias_;
  }
  int32_t offset() const { return static_cast<int32_t>(bias_); }
  size_t bits() const { return bits_; }
  const std::byte* bytes() const { return bytes_; }

  float real(size_t index) const;
  /// Dequantises consecutive elements. The type must be quantised.
  void read_reals(size_t first, Span<float> out) const;

 private:
  int64_t wide_integer(size_t index) const;
  size_t stretch_from(size_t index) const;
  float dequantized(size_t index, size_t parameter) const;

  const std::byte* bytes_;
  tenon_element element_;
  size_t bits_;
  unsigned bias_ = 0;
  const float* scales_ = nullptr;
  const int32_t* zeros_ = nullptr;
  size_t inner_ = 1;
  size_t axis_size_ = 0;  ///< 0 for per-tensor quantisation.
  size_t block_size_ = 0;
  size_t blocks_ = 0;
};

/// Whether the value is quantised to 4 or 8 bits, with every zero point in its type's range.
bool is_4_or_8_bit_quantized(Value value);

}  // namespace tenon::cpu
