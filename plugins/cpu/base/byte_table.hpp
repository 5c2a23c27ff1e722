#pragma once

#include "base/stored_numbers.hpp"

namespace tenon::cpu {

/// A 256-entry lookup table for a function from one 8-bit quantised type to another.
class ByteTable {
 public:
  /// Whether the value is quantised to 8 bits with one scale.
  static bool takes(Value value) { return integer_encoding_of(value) && element_size(value) == 1; }

  /// `function` takes and returns a dequantised value, as a double.
  template <class Function>
  ByteTable(Value from, Value to, const Function& function) {
    const Encoding in = *integer_encoding_of(from);
    const Encoding out = *integer_encoding_of(to);
    for (int32_t stored = in.low; stored <= in.high; ++stored) {
      const float real = static_cast<float>(stored - in.zero) * in.scale;
      results_[static_cast<uint8_t>(stored)] =
          static_cast<uint8_t>(quantize(static_cast<float>(function(double{real})), out));
    }
  }

  uint8_t operator()(uint8_t stored) const { return results_[stored]; }
  const uint8_t* data() const { return results_.data(); }

 private:
  std::array<uint8_t, 256> results_{};
};

}  // namespace tenon::cpu
