// Arithmetic on the wide types of elements.hpp without undefined behaviour: integers wrap around,
// integer division by zero returns 0, and NaN propagates.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace tenon::reference {

template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

inline constexpr auto add = []<class T>(T a, T b) {
  return static_cast<T>(Wrapping<T>(a) + Wrapping<T>(b));
};
inline constexpr auto subtract = []<class T>(T a, T b) {
  return static_cast<T>(Wrapping<T>(a) - Wrapping<T>(b));
};
inline constexpr auto multiply = []<class T>(T a, T b) {
  return static_cast<T>(Wrapping<T>(a) * Wrapping<T>(b));
};
inline constexpr auto negate = []<class T>(T x) { return static_cast<T>(-Wrapping<T>(x)); };

inline constexpr auto divide = []<class T>(T a, T b) -> T {
  if (std::is_integral_v<T> && b == 0) return 0;
  if (std::is_same_v<T, int64_t> && b == T(-1)) return negate(a);
  return a / b;
};

inline constexpr auto is_nan = []<class T>(T x) {
  if constexpr (std::is_integral_v<T>) {
    return false;
  } else {
    return std::isnan(x);
  }
};
inline constexpr auto is_negative = []<class T>(T x) { return std::is_signed_v<T> && x < T(); };

inline constexpr auto larger = []<class T>(T a, T b) { return b > a || is_nan(b) ? b : a; };
inline constexpr auto smaller = []<class T>(T a, T b) { return b < a || is_nan(b) ? b : a; };

}  // namespace tenon::reference
