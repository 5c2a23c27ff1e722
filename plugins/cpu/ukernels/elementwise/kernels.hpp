// Elementwise microkernels for every element type. Each maps dense arrays to a dense array.
#pragma once

#include <tenon/types.h>

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// An array that a `tenon_element` of 8 bits or more indexes.
template <class T>
using ByElement = std::array<T, TENON_BFLOAT16 + 1>;

/// The operands of one call. `out` may be an input whose elements have its size.
struct Tile {
  /// A scalar operand is stored this many times over. Only kernels of several inputs take one.
  static constexpr size_t scalar_copies = 64;

  /// `index` must be a multiple of the number of elements that will be read.
  template <class T>
  const T* at(size_t input, size_t index) const {
    return static_cast<const T*>(in[input]) + (index & masks[input]);
  }

  std::array<const void*, 3> in;
  std::array<size_t, 3> masks;  ///< All ones, or `scalar_copies` - 1 for a scalar.
  void* out;
  size_t size;
};
using TileKernel = void (*)(const Tile&);

/// These follow docs/reference/operator-rules.md. Comparisons give bool.
enum class Function {
  add,
  subtract,
  multiply,
  multiply_add,  ///< a * b + c, with the product rounded.
  divide,
  minimum,
  maximum,
  remainder,  ///< Has the sign of the dividend.
  modulo,     ///< Has the sign of the divisor.
  power,
  prelu,
  clip,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  select,  ///< a ? b : c. Its table is indexed by the type of b.
  /// These compute in double precision, and give the same bits on every instruction set.
  precise_exp,
  precise_sigmoid,
  precise_tanh,
  count,
};

struct ElementwiseKernels {
  /// Null for the types that must be widened first, and for those that no operator needs.
  Table<Function, ByElement<TileKernel>> functions;
  /// casts[from][to]. The missing ones are sequences of the others.
  ByElement<ByElement<TileKernel>> casts;
  /// Writes each of `size` elements `copies` times, and up to 64 bytes more after the last.
  void (*repeat)(const void* in, size_t size, size_t element_size, size_t copies, void* out);
  /// Maps bytes through a table of 256.
  void (*look_up)(const uint8_t* in, const uint8_t* table, uint8_t* out, size_t size);
};

}  // namespace tenon::cpu
