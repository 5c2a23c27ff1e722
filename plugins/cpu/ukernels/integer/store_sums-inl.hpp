// Requantisation of int32 sums. See requantize-inl.hpp for what keeps it exact.

// Adds in double precision, which cannot overflow. The compiler vectorises the loop.
HWY_INLINE Vector add_wide(const int32_t* sums, const double* bias) {
  float totals[lanes];
  for (size_t i = 0; i < lanes; ++i) totals[i] = static_cast<float>(sums[i] + bias[i]);
  return hn::LoadU(floats, totals);
}

HWY_INLINE Vector scaled_sums(const SumBlock& block, size_t row, size_t column) {
  const int32_t* sums = block.sums + row * block.sums_stride + column;
  const Vector total = block.wide_bias ? add_wide(sums, block.wide_bias + column)
                                       : hn::ConvertTo(floats, load_ints(sums));
  return hn::Mul(total, block.multiplies_by_row ? splat(block.multipliers[row])
                                                : hn::LoadU(floats, block.multipliers + column));
}

// Requantises four vectors of sums to bytes.
template <class T>
class ByteRounder {
 public:
  HWY_INLINE explicit ByteRounder(const Encoding& encoding) : encoding_(encoding) {}

  template <class Scaled>
  HWY_INLINE void store(const Scaled& scaled, T* out) const {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    // The conversion and the packing saturate, so only the upper limit is needed before them.
    const hn::Repartition<int16_t, Ints> shorts;
    const hn::Repartition<T, Ints> bytes;
    const Vector high = splat(static_cast<float>(encoding_.high - encoding_.zero));
    const auto pair = [&](size_t v) TENON_INLINED {
      return hn::SaturatedAdd(
          pack(round(hn::Min(scaled(v), high)), round(hn::Min(scaled(v + 1), high))),
          hn::Set(shorts, static_cast<int16_t>(encoding_.zero)));
    };
    hn::StoreU(
        hn::Max(pack_in_order(pair(0), pair(2)), hn::Set(bytes, static_cast<T>(encoding_.low))),
        bytes, out);
#else
    const Rounder round(encoding_);
    unrolled<4>([&](size_t v)
                    TENON_INLINED { store_first_ints(round(scaled(v)), out + v * lanes, lanes); });
#endif
  }

 private:
#if HWY_TARGET == HWY_AVX3
  static HWY_INLINE __m512i round(Vector x) { return _mm512_cvtps_epi32(x.raw); }
  static HWY_INLINE hn::Vec512<int16_t> pack(__m512i a, __m512i b) {
    return {_mm512_packs_epi32(a, b)};
  }
  static HWY_INLINE hn::Vec512<T> pack_in_order(hn::Vec512<int16_t> a, hn::Vec512<int16_t> b) {
    return {_mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
        std::is_signed_v<T> ? _mm512_packs_epi16(a.raw, b.raw)
                            : _mm512_packus_epi16(a.raw, b.raw))};
  }
#elif HWY_TARGET == HWY_AVX2
  static HWY_INLINE __m256i round(Vector x) { return _mm256_cvtps_epi32(x.raw); }
  static HWY_INLINE hn::Vec256<int16_t> pack(__m256i a, __m256i b) {
    return {_mm256_packs_epi32(a, b)};
  }
  static HWY_INLINE hn::Vec256<T> pack_in_order(hn::Vec256<int16_t> a, hn::Vec256<int16_t> b) {
    return {_mm256_permutevar8x32_epi32(
        std::is_signed_v<T> ? _mm256_packs_epi16(a.raw, b.raw) : _mm256_packus_epi16(a.raw, b.raw),
        _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))};
  }
#endif

  Encoding encoding_;
};

// Dense rows are stored as one, so that few columns still fill the vectors.
template <class T>
void store_bytes(const SumBlock& block) {
  constexpr size_t width = 4 * lanes;
  const bool is_dense = block.sums_stride == block.columns && block.out_stride == block.columns;
  const size_t size = is_dense ? block.rows * block.columns : block.columns;
  const size_t step = width % block.columns;
  const ByteRounder<T> rounder(block.encoding);
  const Rounder round(block.encoding);
  for (size_t row = 0; row < (is_dense ? 1 : block.rows); ++row) {
    const int32_t* sums = block.sums + row * block.sums_stride;
    T* out = static_cast<T*>(block.out) + row * block.out_stride;
    size_t i = 0;
    size_t column = 0;
    const auto scaled = [&](size_t v) TENON_INLINED {
      return hn::Mul(hn::ConvertTo(floats, load_ints(sums + i + v * lanes)),
                     hn::LoadU(floats, block.multipliers + column + v * lanes));
    };
    for (; i + width <= size; i += width) {
      rounder.store(scaled, out + i);
      column += step;
      if (column >= block.columns) column -= block.columns;
    }
    for_each_vector(size - i, [&](size_t rest, size_t count) TENON_INLINED {
      store_first_ints(round(scaled(rest / lanes)), out + i + rest, count);
    });
  }
}

template <class T>
void store_sums(const SumBlock& shared) {
  const SumBlock block = shared;  // A local copy, which the stores cannot alias.
  if constexpr (sizeof(T) == 1) {
    if (!block.wide_bias && !block.multiplies_by_row) return store_bytes<T>(block);
  }
  const Rounder round(block.encoding);
  for (size_t row = 0; row < block.rows; ++row) {
    for_each_vector(block.columns, [&](size_t i, size_t count) TENON_INLINED {
      const size_t at = row * block.out_stride + i;
      T* out = static_cast<T*>(block.out) + at;
      if constexpr (std::is_same_v<T, int32_t>) {
        store_first_ints(load_ints(block.sums + row * block.sums_stride + i), out, count);
      } else if constexpr (std::is_same_v<T, float>) {
        Vector real = scaled_sums(block, row, i);
        if (block.shifts) real = hn::Add(real, hn::LoadU(floats, block.shifts + i));
        if (block.residual) real = hn::Add(real, load_first(block.residual + at, count));
        store_first(real, out, count);
      } else {
        store_first_ints(round(scaled_sums(block, row, i)), out, count);
      }
    });
  }
}
