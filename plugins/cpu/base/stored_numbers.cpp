#include "base/stored_numbers.hpp"

#include <tenon/cpp/float16.hpp>

#include <cmath>

#include "base/machine.hpp"

namespace tenon::cpu {
namespace {

template <class T>
constexpr std::pair<tenon_element, Encoding> plain_encoding_entry(Storage storage) {
  return {element_of<T>,
          {storage, 1, 0, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()}};
}

constexpr std::pair<tenon_element, Encoding> plain_encodings[] = {
    plain_encoding_entry<int8_t>(Storage::int8), plain_encoding_entry<uint8_t>(Storage::uint8),
    plain_encoding_entry<int16_t>(Storage::int16), plain_encoding_entry<uint16_t>(Storage::uint16),
    plain_encoding_entry<int32_t>(Storage::int32)};

template <class T>
T read_unaligned(const std::byte* bytes, size_t index) {
  T item;
  std::memcpy(&item, bytes + index * sizeof(T), sizeof(T));
  return item;
}

int32_t first_zero(const tenon_quantization& parameters) {
  return parameters.zero_points ? parameters.zero_points[0] : 0;
}

}  // namespace

std::optional<Encoding> plain_encoding_of(tenon_element element) {
  for (const auto& [known, encoding] : plain_encodings)
    if (known == element) return encoding;
  return std::nullopt;
}

std::optional<Encoding> integer_encoding_of(Value value) {
  const tenon_quantization* parameters = value ? value.type().quantization() : nullptr;
  if (!parameters || parameters->count != 1) return std::nullopt;
  auto encoding = plain_encoding_of(value.element());
  if (!encoding || encoding->storage == Storage::int32) return std::nullopt;
  encoding->scale = parameters->scales[0];
  encoding->zero = first_zero(*parameters);
  // Within these limits, dequantising and then quantising returns the original integer.
  const bool is_ordinary = encoding->scale >= std::numeric_limits<float>::min() &&
                           encoding->scale < 1e30F && encoding->zero >= encoding->low &&
                           encoding->zero <= encoding->high;
  return is_ordinary ? encoding : std::nullopt;
}

std::optional<Encoding> encoding_of(Value value) {
  return is_plain_float(value) ? Encoding() : integer_encoding_of(value);
}

int32_t quantize(float real, const Encoding& encoding) {
  if (std::isnan(real)) return encoding.zero;
  const double steps = std::nearbyint(real / encoding.scale);
  return static_cast<int32_t>(
      std::clamp<double>(steps + encoding.zero, encoding.low, encoding.high));
}

bool is_real(Value value) {
  if (!value.type().quantization()) return is_plain_float(value);
  return plain_encoding_of(value.element()) || value.element() == TENON_INT64 ||
         tenon_element_bits(value.element()) == 4;
}

bool same_representation(Value a, Value b) {
  if (a.element() != b.element() || tenon_element_bits(a.element()) < 8) return false;
  const tenon_quantization* of_a = a.type().quantization();
  const tenon_quantization* of_b = b.type().quantization();
  if (!of_a || !of_b) return of_a == of_b;
  return of_a->count == 1 && of_b->count == 1 && of_a->scales[0] == of_b->scales[0] &&
         first_zero(*of_a) == first_zero(*of_b);
}

bool is_4_or_8_bit_quantized(Value value) {
  const tenon_quantization* parameters = value.type().quantization();
  const uint32_t bits = tenon_element_bits(value.element());
  if (!parameters || !is_real(value) || bits > 8) return false;
  const int32_t offset = StoredNumbers(value).offset();
  // Unlike a search, this is vectorised.
  uint32_t all = 0;
  for (const int32_t zero :
       Span(parameters->zero_points, parameters->zero_points ? parameters->count : 0))
    all |= static_cast<uint32_t>(zero) + offset;
  return all >> bits == 0;
}

StoredNumbers::StoredNumbers(TypeView type, const std::byte* bytes)
    : bytes_(bytes), element_(type.element()), bits_(tenon_element_bits(element_)) {
  if (element_ == TENON_INT8 || element_ == TENON_INT4) bias_ = 1U << (bits_ - 1);
  const tenon_quantization* parameters = type.quantization();
  if (!parameters) return;
  scales_ = parameters->scales;
  zeros_ = parameters->zero_points;
  if (parameters->count == 1) return;
  inner_ = element_count(type.dims().subspan(parameters->axis + 1));
  axis_size_ = type.dims()[parameters->axis];
  block_size_ = parameters->block_size;
  if (block_size_ > 0) blocks_ = divide_up(axis_size_, block_size_);
}

int64_t StoredNumbers::wide_integer(size_t index) const {
  if (element_ == TENON_INT16) return read_unaligned<int16_t>(bytes_, index);
  if (element_ == TENON_UINT16) return read_unaligned<uint16_t>(bytes_, index);
  return element_ == TENON_INT32 ? read_unaligned<int32_t>(bytes_, index)
                                 : read_unaligned<int64_t>(bytes_, index);
}

float StoredNumbers::real(size_t index) const {
  if (element_ == TENON_FLOAT32) return read_unaligned<float>(bytes_, index);
  if (element_ == TENON_FLOAT16) return float{read_unaligned<Float16>(bytes_, index)};
  if (element_ == TENON_BFLOAT16) return float{read_unaligned<BFloat16>(bytes_, index)};
  return dequantized(index, parameter_of(index));
}

// How many consecutive elements from `index` on are known to share its scale and zero point.
size_t StoredNumbers::stretch_from(size_t index) const {
  if (axis_size_ == 0) return SIZE_MAX;
  if (block_size_ == 0) return inner_ - index % inner_;
  const size_t position = index % axis_size_;
  return inner_ == 1 ? std::min(block_size_ - position % block_size_, axis_size_ - position) : 1;
}

float StoredNumbers::dequantized(size_t index, size_t parameter) const {
  return static_cast<float>(static_cast<double>(integer(index)) - zero(parameter)) *
         scale(parameter);
}

void StoredNumbers::read_reals(size_t first, Span<float> out) const {
  for (size_t i = 0; i < out.size();) {
    const size_t parameter = parameter_of(first + i);
    for (const size_t end = i + std::min(stretch_from(first + i), out.size() - i); i < end; ++i)
      out[i] = dequantized(first + i, parameter);
  }
}

}  // namespace tenon::cpu
