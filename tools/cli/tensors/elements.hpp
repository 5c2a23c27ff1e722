// Reads and writes single elements of any type.
#pragma once

#include <tenon/cpp/runtime.hpp>

namespace tenon::cli {

/// Holds every element exactly, 64-bit integers too.
using Number = long double;

/// The letters are NumPy's.
enum class Kind : char { real = 'f', signed_integer = 'i', unsigned_integer = 'u', boolean = 'b' };

struct ElementFormat {
  tenon_element element;
  Kind kind;
  /// The element itself if NumPy has it, or else the narrowest one of NumPy's that holds it.
  tenon_element in_numpy;
  Number (*load)(const char* data, size_t index);
  /// Stores the nearest value that the type has. An integer type must not be given NaN.
  void (*store)(char* data, size_t index, Number number);

  std::string_view name() const { return tenon_element_name(element); }
  size_t bits() const { return tenon_element_bits(element); }
  bool is_integer() const { return kind == Kind::signed_integer || kind == Kind::unsigned_integer; }
};

Span<const ElementFormat> element_formats();
Result<const ElementFormat*> format_of(tenon_element element);

/// For people: integers in full, and reals to six digits.
std::string number_text(Number number, const ElementFormat& format);

}  // namespace tenon::cli
