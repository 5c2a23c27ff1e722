// Reads and writes single elements of any type.
#pragma once

#include <tenon/cpp/runtime.hpp>

namespace tenon::cli {

/// Represents every element type exactly, including 64-bit integers.
using Number = long double;

/// The values are NumPy's dtype.kind letters.
enum class Kind : char { real = 'f', signed_integer = 'i', unsigned_integer = 'u', boolean = 'b' };

struct ElementFormat {
  tenon_element element;
  Kind kind;
  /// The type to use in a .npy file: `element`, or the narrowest NumPy type that can hold it.
  tenon_element in_numpy;
  Number (*load)(const char* data, size_t index);
  /// Stores the nearest representable value. Do not pass NaN for an integer type.
  void (*store)(char* data, size_t index, Number number);

  std::string_view name() const { return tenon_element_name(element); }
  size_t bits() const { return tenon_element_bits(element); }
  bool is_integer() const { return kind == Kind::signed_integer || kind == Kind::unsigned_integer; }
};

Span<const ElementFormat> element_formats();
Result<const ElementFormat*> format_of(tenon_element element);

/// Formats integers in full, and floats to six significant digits.
std::string number_text(Number number, const ElementFormat& format);

}  // namespace tenon::cli
