using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr size_t lanes = hn::MaxLanes(floats);
constexpr size_t panel_width = 2 * lanes;
static_assert(panel_width <= max_panel_width);

using Ints = hn::RebindToSigned<Floats>;
using IntVector = hn::Vec<Ints>;
constexpr Ints ints;

// Calls `body(i)` for each i below `Count`, fully unrolled so that arrays can stay in registers.
// Under a sanitizer it is a loop, since unrolled tiles then take minutes to compile.
template <size_t Count, size_t Next = 0, class Body>
HWY_INLINE void unrolled(const Body& body) {
  if constexpr (HWY_IS_ASAN || HWY_IS_TSAN) {
    for (size_t i = Next; i != std::max(Count, Next); ++i) body(i);
  } else if constexpr (Next < Count) {
    body(Next);
    unrolled<Count, Next + 1>(body);
  }
}

#define TENON_INLINED __attribute__((always_inline))

// Takes void pointers because, given a typed pointer, memcpy may assume the type's alignment.
HWY_INLINE void copy_unaligned(void* to, const void* from, size_t size) {
  std::memcpy(to, from, size);
}

// Loads `count` floats, and sets the other lanes to `fill`.
HWY_INLINE Vector load_first(const float* from, size_t count, float fill = 0) {
  if (count >= lanes) return hn::LoadU(floats, from);
#if HWY_TARGET != HWY_AVX2 && HWY_TARGET != HWY_AVX3  // Only these have a true masked load.
  float staged[lanes];
  for (size_t i = 0; i < lanes; ++i)
    copy_unaligned(staged + i, i < count ? from + i : &fill, sizeof fill);
  return hn::LoadU(floats, staged);
#else
  const auto first = hn::FirstN(floats, count);
  return hn::IfThenElse(first, hn::MaskedLoad(first, floats, from), hn::Set(floats, fill));
#endif
}

// Stores a partial vector by repeated halving, because masked stores are slow on AMD CPUs.
template <class Tag>
HWY_INLINE void store_halves(Tag /*tag*/, [[maybe_unused]] hn::Vec<Tag> value,
                             [[maybe_unused]] float* to, [[maybe_unused]] size_t count) {
  if constexpr (constexpr size_t half = hn::MaxLanes(Tag()) / 2; half > 0) {
    const hn::Half<Tag> narrow;
    if (count < half) {
      store_halves(narrow, hn::LowerHalf(narrow, value), to, count);
    } else {
      hn::StoreU(hn::LowerHalf(narrow, value), narrow, to);
      store_halves(narrow, UpperHalf(narrow, value), to + half, count - half);
    }
  }
}

HWY_INLINE void store_first(Vector value, float* to, size_t count) {
  if (count >= lanes) {
    hn::StoreU(value, floats, to);
    return;
  }
#if HWY_MEM_OPS_MIGHT_FAULT
  store_halves(floats, value, to, count);
#else
  hn::BlendedStore(value, hn::FirstN(floats, count), floats, to);
#endif
}

// Calls `body(offset, count)` for each full vector, and once more for any remainder.
template <class Body>
HWY_INLINE void for_each_vector(size_t size, const Body& body) {
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) body(i, lanes);
  if (i < size) body(i, size - i);
}

// max and min that return `x` if either argument is NaN, as the x86 instructions do natively.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
HWY_INLINE Vector at_least(Vector bound, Vector x) { return hn::Max(bound, x); }
HWY_INLINE Vector at_most(Vector bound, Vector x) { return hn::Min(bound, x); }
#else
HWY_INLINE Vector at_least(Vector bound, Vector x) {
  return hn::IfThenElse(hn::Lt(x, bound), bound, x);
}
HWY_INLINE Vector at_most(Vector bound, Vector x) {
  return hn::IfThenElse(hn::Gt(x, bound), bound, x);
}
#endif

HWY_INLINE Vector splat(float value) { return hn::Set(floats, value); }
HWY_INLINE IntVector splat_int(int32_t value) { return hn::Set(ints, value); }

HWY_INLINE float sum_of_lanes(Vector x) { return hn::GetLane(hn::SumOfLanes(floats, x)); }

// The highest power's coefficient comes first.
template <size_t Count>
HWY_INLINE Vector polynomial(Vector x, const float (&coefficients)[Count]) {
  Vector sum = splat(coefficients[0]);
  unrolled<Count, 1>([&](size_t i)
                         TENON_INLINED { sum = hn::MulAdd(sum, x, splat(coefficients[i])); });
  return sum;
}

// Loads one integer per lane and widens it to int32.
template <class T>
HWY_INLINE IntVector load_ints(const T* from) {
  if constexpr (std::is_same_v<T, int32_t>) {
    return hn::LoadU(ints, from);
  } else {
    return hn::PromoteTo(ints, hn::LoadU(hn::Rebind<T, Ints>(), from));
  }
}

HWY_INLINE Vector clamped(Vector x, Vector low, Vector high) {
  return at_most(high, at_least(low, x));
}
HWY_INLINE Vector clamped(Vector x, float low, float high) {
  return clamped(x, splat(low), splat(high));
}

// max and min that return NaN if either argument is NaN.
HWY_INLINE Vector larger(Vector a, Vector b) {
  return hn::IfThenElse(hn::IsNaN(a), a, at_least(a, b));
}
HWY_INLINE Vector smaller(Vector a, Vector b) {
  return hn::IfThenElse(hn::IsNaN(a), a, at_most(a, b));
}
