// The float16 and bfloat16 element types, converted in software.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace tenon {

/// A 16-bit float in the IEEE 754 layout, with `FractionBits` bits of fraction.
template <int FractionBits>
struct SmallFloat {
  SmallFloat() = default;
  /// Rounds to nearest, and ties to even.
  explicit SmallFloat(double value)
      : bits(static_cast<uint16_t>((std::signbit(value) ? sign : 0) | encode(std::abs(value)))) {}

  template <class Real, class = std::enable_if_t<std::is_floating_point_v<Real>>>
  explicit operator Real() const {
    const auto magnitude = static_cast<Real>(decode(bits & ~sign));
    return (bits & sign) != 0 ? -magnitude : magnitude;
  }

  uint16_t bits;

 private:
  static constexpr int sign = 0x8000;
  static constexpr int implicit_one = 1 << FractionBits;
  static constexpr int infinity = sign - implicit_one;
  static constexpr int bias = infinity / implicit_one / 2;

  // Valid only for the exponents of normal doubles.
  static double power_of_two(int exponent) {
    const uint64_t field = static_cast<uint64_t>(exponent + 1023) << 52U;
    double power = 0;
    std::memcpy(&power, &field, sizeof power);
    return power;
  }

  static int encode(double magnitude) {
    if (std::isnan(magnitude)) return infinity | implicit_one / 2;
    if (magnitude >= power_of_two(bias + 1)) return infinity;
    const int exponent = std::max(std::ilogb(magnitude), 1 - bias);
    const double significand = std::nearbyint(magnitude * power_of_two(FractionBits - exponent));
    // The significand's leading 1, and any carry from rounding, overflow into the exponent field.
    return (exponent + bias - 1) * implicit_one + static_cast<int>(significand);
  }

  static double decode(int magnitude) {
    if (magnitude > infinity) return std::numeric_limits<double>::quiet_NaN();
    if (magnitude == infinity) return std::numeric_limits<double>::infinity();
    const int field = magnitude / implicit_one;
    const int significand = magnitude % implicit_one + (field > 0 ? implicit_one : 0);
    return significand * power_of_two(std::max(field, 1) - bias - FractionBits);
  }
};

using Float16 = SmallFloat<10>;
using BFloat16 = SmallFloat<7>;

}  // namespace tenon
