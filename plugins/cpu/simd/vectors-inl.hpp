// What the kernels of one instruction set share.

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr size_t lanes = hn::MaxLanes(floats);

// Calls `body(i)` for each i below Count, with i a constant, so that arrays stay in registers.
template <size_t Count, size_t Next = 0, class Body>
HWY_INLINE void unrolled(const Body& body) {
  if constexpr (Next < Count) {
    body(Next);
    unrolled<Count, Next + 1>(body);
  }
}

#define TENON_INLINED __attribute__((always_inline))

// The first `count` lanes; the others are `fill`.
HWY_INLINE Vector load_first(const float* from, size_t count, float fill = 0) {
  if (count >= lanes) return hn::LoadU(floats, from);
  float staged[lanes];
  for (size_t i = 0; i < lanes; ++i) staged[i] = i < count ? from[i] : fill;
  return hn::LoadU(floats, staged);
}

HWY_INLINE void store_first(Vector value, float* to, size_t count) {
  if (count >= lanes) {
    hn::StoreU(value, floats, to);
    return;
  }
  float staged[lanes];
  hn::StoreU(value, floats, staged);
  for (size_t i = 0; i < lanes; ++i)
    if (i < count) to[i] = staged[i];
}

// Calls `body(offset, count)` for whole vectors, and then for what is left.
template <class Body>
HWY_INLINE void for_each_vector(size_t size, const Body& body) {
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) body(i, lanes);
  if (i < size) body(i, size - i);
}

// These give `x` if either is NaN, which x86's instructions do by themselves.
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

HWY_INLINE Vector clamped(Vector x, Vector low, Vector high) {
  return at_most(high, at_least(low, x));
}
HWY_INLINE Vector clamped(Vector x, float low, float high) {
  return clamped(x, splat(low), splat(high));
}

// NaN if either is.
HWY_INLINE Vector larger(Vector a, Vector b) {
  return hn::IfThenElse(hn::IsNaN(a), a, at_least(a, b));
}
HWY_INLINE Vector smaller(Vector a, Vector b) {
  return hn::IfThenElse(hn::IsNaN(a), a, at_most(a, b));
}

// Below this, e^x would be denormal, which is slow and as good as zero.
constexpr float least_exponent = -87;

// e^x for x <= 0, in half the instructions of Highway's Exp. With x = n ln 2 + r, it is 2^n times
// the Taylor series of e^r, whose remainder is under 2e-7.
HWY_INLINE Vector decay(Vector x) {
  // Adding this rounds to an integer, and leaves n + 127, the exponent field, in the low bits.
  const Vector rounder = splat(0x1.8p23F + 127);
  const Vector shifted = hn::MulAdd(x, splat(std::numbers::log2e_v<float>), rounder);
  const Vector n = hn::Sub(shifted, rounder);
  // ln 2 in two parts, the first short enough for an exact product.
  constexpr float ln2_high = 45426.F / 65536;
  constexpr auto ln2_low = static_cast<float>(std::numbers::ln2 - ln2_high);
  const Vector r = hn::NegMulAdd(n, splat(ln2_low), hn::NegMulAdd(n, splat(ln2_high), x));
  Vector series = splat(1.F / 720);
  for (const float coefficient : {1.F / 120, 1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F})
    series = hn::MulAdd(series, r, splat(coefficient));
  const Vector power =
      hn::BitCast(floats, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Floats>(), shifted)));
  return hn::IfThenZeroElse(hn::Lt(x, splat(least_exponent)), hn::Mul(series, power));
}
