// Kernels compute in one of three "wide" types: double, int64_t or uint64_t. The readers and
// writers here convert between those and the types in which tensors are stored.
#pragma once

#include <tenon/cpp/kernel.hpp>

#include "base/iteration.hpp"

namespace tenon::reference {

/// Converts a strided range of stored elements to a contiguous array of the wide type.
template <class Wide>
using Reader = void (*)(const void* elements, Range range, Wide* wide);
/// The inverse of Reader. Narrowing an integer wraps around. Float to integer truncates and
/// saturates (4-bit types wrap instead), and NaN becomes 0.
template <class Wide>
using Writer = void (*)(void* elements, Range range, const Wide* wide);

/// These return null for an unknown element type or an omitted operand.
template <class Wide>
Reader<Wide> reader_of(tenon_element element);
template <class Wide>
Writer<Wide> writer_of(tenon_element element);
template <class Wide>
Reader<Wide> reader_of(Value value) {
  return value ? reader_of<Wide>(value.element()) : nullptr;
}
template <class Wide>
Writer<Wide> writer_of(Value value) {
  return value ? writer_of<Wide>(value.element()) : nullptr;
}

/// How many wide elements a kernel buffers on its stack.
inline constexpr int64_t block_size = 256;

inline bool is_real(tenon_element element) {
  return element == TENON_FLOAT32 || element == TENON_FLOAT64 || element == TENON_FLOAT16 ||
         element == TENON_BFLOAT16;
}

inline int64_t element_size(Value value) { return tenon_element_bits(value.element()) / 8; }

/// Calls `make` with a value of the wide type that can represent all values of `element`.
template <class Make>
Result<Executable> with_wide_type(tenon_element element, const Make& make) {
  if (is_real(element)) return make(double{});
  if (element == TENON_UINT64) return make(uint64_t{});
  return make(int64_t{});
}

/// A typed scratch buffer of `count` elements, which the core provides on each run.
template <class T>
class Scratch {
 public:
  static Result<Scratch> add(const KernelArgs& args, int64_t count,
                             tenon_lifetime lifetime = TENON_LIFETIME_FORWARD) {
    const size_t size = std::max<int64_t>(count, 1) * sizeof(T);
    TENON_TRY_ASSIGN(const size_t index, args.add_scratch(size, TENON_SPACE_HOST, lifetime));
    return Scratch(index);
  }
  T* in(const RunArgs& run) const { return run.scratch<T>(index_); }

 private:
  explicit Scratch(size_t index) : index_(index) {}

  size_t index_;
};

}  // namespace tenon::reference
