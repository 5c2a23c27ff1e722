// Reads tensors one element at a time, however their type stores numbers.
#pragma once

#include <tenon/cpp/graph.hpp>

#include "ukernels/integer/kernels.hpp"

namespace tenon::cpu {

/// Nothing unless the value is plain float32, or 8- or 16-bit integers with one ordinary scale and
/// a zero point that they can store.
std::optional<Encoding> encoding_of(Value value);
/// Nothing for float32 either.
std::optional<Encoding> integer_encoding_of(Value value);
/// Of plain integers of 8 to 32 bits, which stand for themselves.
std::optional<Encoding> plain_encoding_of(tenon_element element);

constexpr size_t size_of(Storage storage) {
  return storage <= Storage::uint8 ? 1 : storage <= Storage::uint16 ? 2 : 4;
}

/// In bytes; zero for 4 bits.
inline size_t element_size(Value value) { return tenon_element_bits(value.element()) / 8; }

/// Calls `body` with an unsigned integer of 1, 2, 4 or 8 bytes.
template <class Body>
void with_word_of(size_t size, const Body& body) {
  if (size == 1) body(uint8_t{});
  if (size == 2) body(uint16_t{});
  if (size == 4) body(uint32_t{});
  if (size == 8) body(uint64_t{});
}

/// The integer that stands for a real number.
int32_t quantize(float real, const Encoding& encoding);

bool is_plain_float(Value value);
/// Whether StoredNumbers reads it: plain float32, or quantised integers of 4 to 64 bits.
bool is_real(Value value);
/// Whether equal bits mean equal numbers in both, wherever they stand, and fill whole bytes.
bool same_representation(Value a, Value b);

/// Borrows a tensor's type, whose shape is fixed, and its bytes, which have any alignment.
class StoredNumbers {
 public:
  StoredNumbers(TypeView type, const std::byte* bytes);
  explicit StoredNumbers(Value constant)
      : StoredNumbers(constant.type(), constant.bytes().data()) {}

  /// Which scale and zero point an element has.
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
  /// An integer of 4 or 8 bits, moved up by `offset` so that the least is 0.
  uint8_t offset_binary(size_t index) const {
    const auto byte = static_cast<unsigned>(bytes_[bits_ == 8 ? index : index / 2]);
    return (bits_ == 8 ? byte : (byte >> (index % 2 * 4)) & 15U) ^ bias_;
  }
  int32_t offset() const { return static_cast<int32_t>(bias_); }
  size_t bits() const { return bits_; }

  float real(size_t index) const;
  /// For quantised types only.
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
  size_t axis_size_ = 0;  ///< Zero if there is one parameter.
  size_t block_size_ = 0;
  size_t blocks_ = 0;
};

/// Whether the value is quantised to 4 or 8 bits, with zero points that it could store.
bool is_4_or_8_bit_quantized(Value value);

}  // namespace tenon::cpu
