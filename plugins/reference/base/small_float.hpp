#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace tenon::reference {

/// A 16-bit float in the IEEE 754 layout, with `FractionBits` bits of fraction.
template <int FractionBits>
class SmallFloat {
 public:
  /// Rounds to nearest, and ties to even.
  explicit SmallFloat(double value)
      : bits_(static_cast<uint16_t>((std::signbit(value) ? sign : 0) | encode(std::abs(value)))) {}

  explicit operator double() const {
    const double magnitude = decode(bits_ & ~sign);
    return (bits_ & sign) != 0 ? -magnitude : magnitude;
  }

 private:
  static constexpr int sign = 0x8000;
  static constexpr int implicit_one = 1 << FractionBits;
  static constexpr int infinity = sign - implicit_one;
  static constexpr int bias = infinity / implicit_one / 2;

  // Valid only for the exponents of normal doubles.
  static double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52U);
  }

  static int encode(double magnitude) {
    if (std::isnan(magnitude)) return infinity | implicit_one / 2;
    if (magnitude >= power_of_two(bias + 1)) return infinity;
    const int exponent = std::max(std::ilogb(magnitude), 1 - bias);
    const double significand = std::nearbyint(magnitude * power_of_two(FractionBits - exponent));
    // The significand's leading 1, and any carry from rounding, overflow into the exponent field.
    return (exponent + bias - 1) * implicit_one + static_cast<int>(significand);
  }

  static double decode(int bits) {
    if (bits > infinity) return std::numeric_limits<double>::quiet_NaN();
    if (bits == infinity) return std::numeric_limits<double>::infinity();
    const int field = bits / implicit_one;
    const int significand = bits % implicit_one + (field > 0 ? implicit_one : 0);
    return significand * power_of_two(std::max(field, 1) - bias - FractionBits);
  }

  uint16_t bits_;
};

using Float16 = SmallFloat<10>;
using BFloat16 = SmallFloat<7>;

}  // namespace tenon::reference
