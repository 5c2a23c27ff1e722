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

// Adds in double precision, which cannot overflow. The compiler vectorises the loop.
HWY_INLINE Vector add_wide(const int32_t* sums, const double* bias) {
  float totals[lanes];
  for (size_t i = 0; i < lanes; ++i) totals[i] = static_cast<float>(sums[i] + bias[i]);
  return hn::LoadU(floats, totals);
}

HWY_INLINE Vector scaled_sums(const SumBlock& block, size_t row, size_t column) {
  const int32_t* sums = block.sums + row * panel_width + column;
  const Vector total = block.wide_bias ? add_wide(sums, block.wide_bias + column)
                                       : hn::ConvertTo(floats, load_ints(sums));
  return hn::Mul(total, block.multiplies_by_row ? splat(block.multipliers[row])
                                                : hn::LoadU(floats, block.multipliers + column));
}

template <class T>
void store_sums(const SumBlock& shared) {
  const SumBlock block = shared;  // A local copy, which the stores cannot alias.
  const Rounder round(block.encoding);
  for_each_vector(block.columns, [&](size_t i, size_t count) TENON_INLINED {
    for (size_t row = 0; row < block.rows; ++row) {
      const size_t at = row * block.out_stride + i;
      T* out = static_cast<T*>(block.out) + at;
      if constexpr (std::is_same_v<T, int32_t>) {
        store_first_ints(load_ints(block.sums + row * panel_width + i), out, count);
      } else if constexpr (std::is_same_v<T, float>) {
        Vector real = scaled_sums(block, row, i);
        if (block.shifts) real = hn::Add(real, hn::LoadU(floats, block.shifts + i));
        if (block.residual) real = hn::Add(real, load_first(block.residual + at, count));
        store_first(real, out, count);
      } else {
        store_first_ints(round(scaled_sums(block, row, i)), out, count);
      }
    }
  });
}

template <class T>
void dequantize(const void* in, const Encoding& encoding, float* out, size_t size) {
  const IntVector zero = splat_int(encoding.zero);
  const Vector scale = splat(encoding.scale);
  for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
    const IntVector stored = load_first_ints(static_cast<const T*>(in) + i, count);
    store_first(hn::Mul(hn::ConvertTo(floats, hn::Sub(stored, zero)), scale), out + i, count);
  });
}

template <class T>
void quantize(const float* in, const Encoding& encoding, void* out, size_t size) {
  const Rounder round(encoding);
  const Vector scale = splat(encoding.scale);
  for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
    const Vector steps = hn::Div(load_first(in + i, count), scale);
    store_first_ints(round(hn::IfThenElseZero(hn::Eq(steps, steps), steps)),
                     static_cast<T*>(out) + i, count);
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
