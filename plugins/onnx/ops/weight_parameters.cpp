#include "ops/weight_parameters.hpp"

#include <tenon/cpp/float16.hpp>

namespace tenon::onnx {
namespace {

template <class Stored>
std::vector<float> as_floats(Value constant) {
  const std::vector<Stored> items = constant.to_vector<Stored>();
  return {items.begin(), items.end()};
}

}  // namespace

Result<Scales> Scales::read(Value stored) {
  const tenon_element element = stored.element();
  const Span<const std::byte> bytes = stored.bytes();
  Scales scales;
  if (element == TENON_FLOAT32 && reinterpret_cast<uintptr_t>(bytes.data()) % alignof(float) == 0) {
    scales.borrowed_ = {reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)};
  } else if (element == TENON_FLOAT32) {
    scales.converted_ = stored.to_vector<float>();
  } else if (element == TENON_FLOAT16) {
    scales.converted_ = as_floats<Float16>(stored);
  } else if (element == TENON_BFLOAT16) {
    scales.converted_ = as_floats<BFloat16>(stored);
  } else {
    return invalid("its scales cannot be ", tenon_element_name(element));
  }
  return scales;
}

tenon_quantization BlockParameters::view() const {
  return {TENON_SIZED(tenon_quantization),
          .axis = static_cast<int32_t>(axis),
          .block_size = block_size,
          .count = scales.items().size(),
          .scales = scales.items().data(),
          .zero_points = zero_points.empty() ? nullptr : zero_points.data()};
}

Result<std::vector<int32_t>> unpack_integers(Value packed, PackedLayout layout) {
  const auto [bits, rows, row_length] = layout;
  const int64_t row_bytes = (row_length * bits + 7) / 8;
  const Span<const std::byte> bytes = packed.bytes();
  if (static_cast<int64_t>(bytes.size()) != rows * row_bytes)
    return invalid("'", packed.name(), "' holds ", bytes.size(), " bytes, but needs ",
                   rows * row_bytes);
  const bool has_sign = packed.element() == TENON_INT8 || packed.element() == TENON_INT4;
  const int32_t span = 1 << bits;
  std::vector<int32_t> unpacked;
  unpacked.reserve(static_cast<size_t>(rows * row_length));
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t bit = 0; bit < row_length * bits; bit += bits) {
      const std::byte byte = bytes[static_cast<size_t>(row * row_bytes + bit / 8)];
      const int32_t code = std::to_integer<int32_t>(byte >> (bit % 8)) % span;
      unpacked.push_back(has_sign && code >= span / 2 ? code - span : code);
    }
  return unpacked;
}

std::vector<std::byte> widen_2_bit_to_4_bit(Span<const std::byte> packed) {
  std::vector<std::byte> wide;
  wide.reserve(2 * packed.size());
  for (const std::byte four : packed)
    for (const std::byte two : {four, four >> 4})
      wide.push_back((two & std::byte{0b0011}) | (two & std::byte{0b1100}) << 2);
  return wide;
}

}  // namespace tenon::onnx
