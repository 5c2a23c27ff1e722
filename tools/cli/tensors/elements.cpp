#include "tensors/elements.hpp"

#include <tenon/cpp/float16.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "base/text.hpp"

namespace tenon::cli {
namespace {

static_assert(std::endian::native == std::endian::little, "the file readers assume this order");

template <class T>
struct Native {
  static Number load(const char* data, size_t index) {
    T item;
    std::memcpy(&item, data + index * sizeof item, sizeof item);
    return static_cast<Number>(item);
  }
  static void store(char* data, size_t index, Number number) {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::is_integer)
      number = std::clamp<Number>(std::nearbyint(number), Limits::lowest(), Limits::max());
    const auto item = static_cast<T>(number);
    std::memcpy(data + index * sizeof item, &item, sizeof item);
  }
};

/// int4 (`Lowest` is -8) or uint4 (`Lowest` is 0), packed with the low nibble first.
template <int Lowest>
struct Nibble {
  static Number load(const char* data, size_t index) {
    const int bits = (static_cast<uint8_t>(data[index / 2]) >> (index % 2 * 4)) & 15;
    return bits > Lowest + 15 ? bits - 16 : bits;
  }
  static void store(char* data, size_t index, Number number) {
    const auto item =
        static_cast<int>(std::clamp<Number>(std::nearbyint(number), Lowest, Lowest + 15));
    const size_t shift = index % 2 * 4;
    data[index / 2] =
        static_cast<char>((data[index / 2] & ~(15 << shift)) | ((item & 15) << shift));
  }
};

template <class Codec>
constexpr ElementFormat format(tenon_element element, Kind kind, tenon_element in_numpy) {
  return {element, kind, in_numpy, Codec::load, Codec::store};
}

template <class T>
constexpr ElementFormat native(Kind kind) {
  return format<Native<T>>(element_of<T>, kind, element_of<T>);
}

constexpr std::array formats{
    native<float>(Kind::real),
    native<double>(Kind::real),
    format<Native<Float16>>(TENON_FLOAT16, Kind::real, TENON_FLOAT16),
    format<Native<BFloat16>>(TENON_BFLOAT16, Kind::real, TENON_FLOAT32),
    format<Nibble<-8>>(TENON_INT4, Kind::signed_integer, TENON_INT8),
    native<int8_t>(Kind::signed_integer),
    native<int16_t>(Kind::signed_integer),
    native<int32_t>(Kind::signed_integer),
    native<int64_t>(Kind::signed_integer),
    format<Nibble<0>>(TENON_UINT4, Kind::unsigned_integer, TENON_UINT8),
    native<uint8_t>(Kind::unsigned_integer),
    native<uint16_t>(Kind::unsigned_integer),
    native<uint32_t>(Kind::unsigned_integer),
    native<uint64_t>(Kind::unsigned_integer),
    format<Native<uint8_t>>(TENON_BOOL, Kind::boolean, TENON_BOOL),
};

}  // namespace

Span<const ElementFormat> element_formats() { return formats; }

Result<const ElementFormat*> format_of(tenon_element element) {
  for (const ElementFormat& candidate : formats)
    if (candidate.element == element) return &candidate;
  return unsupported(tenon_element_name(element), " elements are not supported");
}

std::string number_text(Number number, const ElementFormat& format) {
  if (format.kind == Kind::real) return with_digits(static_cast<double>(number), 6);
  return number < 0 ? concat(static_cast<int64_t>(number)) : concat(static_cast<uint64_t>(number));
}

}  // namespace tenon::cli
