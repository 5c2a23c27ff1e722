// Quantisation, dequantisation and requantisation. To match `reference` bit for bit, each step is
// one correctly rounded operation, and the build disables contraction into FMAs.

// Loads `count` elements, and sets the other lanes to 0.
template <class T>
HWY_INLINE IntVector load_first_ints(const T* from, size_t count) {
  if (count >= lanes) return load_ints(from);
  T staged[lanes] = {};
  std::memcpy(staged, from, count * sizeof(T));
  return load_ints(staged);
}

template <class T>
HWY_INLINE void store_first_ints(IntVector value, T* to, size_t count) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 1) {
    _mm512_mask_cvtepi32_storeu_epi8(to, hn::FirstN(ints, count).raw, value.raw);
    return;
  }
#endif
  T staged[lanes];
  T* whole = count >= lanes ? to : staged;
  if constexpr (sizeof(T) == sizeof(int32_t)) {
    hn::StoreU(value, ints, whole);
  } else {
    const hn::Rebind<T, Ints> narrow;
    hn::StoreU(hn::DemoteTo(narrow, value), narrow, whole);
  }
  if (count < lanes) std::memcpy(to, staged, count * sizeof(T));
}

// Rounds half to even, adds the zero point and saturates. The input must not be NaN.
class Rounder {
 public:
  HWY_INLINE explicit Rounder(const Encoding& encoding)
      : low_(splat(static_cast<float>(encoding.low - encoding.zero))),
        high_(splat(static_cast<float>(encoding.high - encoding.zero))),
        offset_(splat_int(encoding.zero - std::bit_cast<int32_t>(shifter))) {}

  HWY_INLINE IntVector operator()(Vector x) const {
    return hn::Add(hn::BitCast(ints, hn::Add(clamped(x, low_, high_), splat(shifter))), offset_);
  }

 private:
  // Adding this rounds to an integer, and leaves it in the low bits.
  static constexpr float shifter = 0x1.8p23F;

  Vector low_;
  Vector high_;
  IntVector offset_;
};

// Divides by a scale for which `is_moderate` holds. Multiplying by its reciprocal and correcting
// once with the exact remainder rounds correctly (Brisebarre, Muller and Raina, 2004), and is
// faster.
class Divisor {
 public:
  HWY_INLINE explicit Divisor(float scale) : scale_(splat(scale)), reciprocal_(splat(1 / scale)) {}

  // The quotient must be finite.
  HWY_INLINE Vector divide(Vector x) const {
    if constexpr (!HWY_NATIVE_FMA) return hn::Div(x, scale_);
    const Vector estimate = hn::Mul(x, reciprocal_);
    return hn::MulAdd(hn::NegMulAdd(estimate, scale_, x), reciprocal_, estimate);
  }

 private:
  Vector scale_;
  Vector reciprocal_;
};

template <class T>
void dequantize(const void* in, const Encoding& encoding, float* out, size_t size) {
  const IntVector zero = splat_int(encoding.zero);
  const Vector scale = splat(encoding.scale);
  for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
    const IntVector stored = load_first_ints(static_cast<const T*>(in) + i, count);
    store_first(hn::Mul(hn::ConvertTo(floats, hn::Sub(stored, zero)), scale), out + i, count);
  });
}

Clamp range(const float* in, size_t size) {
  Vector low = splat(0);
  Vector high = splat(0);
  for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
    const Vector x = load_first(in + i, count);
    low = at_most(x, low);
    high = at_least(x, high);
  });
  return {hn::GetLane(hn::MinOfLanes(floats, low)), hn::GetLane(hn::MaxOfLanes(floats, high))};
}
