namespace casts {

template <class From, class To>
HWY_INLINE To plain(From x) {
  return static_cast<To>(x);
}

HWY_INLINE uint8_t from_bool(uint8_t x) { return std::min<uint8_t>(x, 1); }

// Drops the fraction and saturates. NaN gives 0.
template <class To>
void truncate(const Tile& shared) {
  const Tile tile = shared;
  const hn::Rebind<To, Floats> narrow;
  for_each_vector(tile.size, [&](size_t i, size_t count) TENON_INLINED {
    const Vector x = load_first(tile.at<float>(0, i), count);
    const Vector number = hn::IfThenZeroElse(hn::IsNaN(x), x);
    if constexpr (std::is_same_v<To, int32_t>) {
      store_some(hn::ConvertTo(ints, number), ints, static_cast<To*>(tile.out) + i, count);
    } else {
      const Vector within =
          clamped(number, std::numeric_limits<To>::min(), std::numeric_limits<To>::max());
      store_some(hn::DemoteTo(narrow, hn::ConvertTo(ints, within)), narrow,
                 static_cast<To*>(tile.out) + i, count);
    }
  });
}

HWY_INLINE int64_t truncate_to_int64(double x) {
  if (std::abs(x) < 0x1p63) return static_cast<int64_t>(x);
  if (std::isnan(x)) return 0;
  return x > 0 ? INT64_MAX : INT64_MIN;
}

HWY_INLINE float from_bfloat16(uint16_t x) { return std::bit_cast<float>(uint32_t{x} << 16U); }
// Rounds to nearest, and ties to even.
HWY_INLINE uint16_t to_bfloat16(uint32_t bits) {
  const bool is_nan = (bits & 0x7fff'ffffU) > 0x7f80'0000U;
  return (is_nan ? bits | 0x40'0000U : bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U;
}

// Highway's emulation of these neither rounds nor knows infinities.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64)
constexpr hn::Rebind<hwy::float16_t, Floats> halves;
constexpr hn::Rebind<uint16_t, Floats> half_bits;

void from_float16(const Tile& shared) {
  const Tile tile = shared;
  for_each_vector(tile.size, [&](size_t i, size_t count) TENON_INLINED {
    const auto bits = load_some(half_bits, tile.at<uint16_t>(0, i), count);
    store_first(hn::PromoteTo(floats, hn::BitCast(halves, bits)), static_cast<float*>(tile.out) + i,
                count);
  });
}

void to_float16(const Tile& shared) {
  const Tile tile = shared;
  for_each_vector(tile.size, [&](size_t i, size_t count) TENON_INLINED {
    const auto rounded = hn::DemoteTo(halves, load_first(tile.at<float>(0, i), count));
    store_some(hn::BitCast(half_bits, rounded), half_bits, static_cast<uint16_t*>(tile.out) + i,
               count);
  });
}
#else
constexpr TileKernel from_float16 = map<plain<Float16, float>>;
constexpr TileKernel to_float16 = map<plain<float, Float16>>;
#endif

constexpr auto table() {
  decltype(ElementwiseKernels::casts) casts{};
  casts[TENON_BOOL][TENON_UINT8] = map<from_bool>;
  casts[TENON_UINT8][TENON_INT32] = map<plain<uint8_t, int32_t>>;
  casts[TENON_INT8][TENON_INT32] = map<plain<int8_t, int32_t>>;
  casts[TENON_UINT16][TENON_INT32] = map<plain<uint16_t, int32_t>>;
  casts[TENON_INT16][TENON_INT32] = map<plain<int16_t, int32_t>>;
  casts[TENON_UINT32][TENON_INT64] = map<plain<uint32_t, int64_t>>;
  casts[TENON_INT32][TENON_INT8] = map<plain<int32_t, int8_t>>;
  casts[TENON_INT32][TENON_INT16] = map<plain<int32_t, int16_t>>;
  casts[TENON_INT32][TENON_INT64] = map<plain<int32_t, int64_t>>;
  casts[TENON_INT32][TENON_FLOAT32] = map<plain<int32_t, float>>;
  casts[TENON_INT64][TENON_INT32] = map<plain<int64_t, int32_t>>;
  casts[TENON_INT64][TENON_FLOAT32] = map<plain<int64_t, float>>;
  casts[TENON_FLOAT32][TENON_FLOAT64] = map<plain<float, double>>;
  casts[TENON_FLOAT64][TENON_FLOAT32] = map<plain<double, float>>;
  if (is_kept("Cast") || is_kept("Pow") || is_kept("QuantizeLinear")) {
    casts[TENON_INT64][TENON_FLOAT64] = map<plain<int64_t, double>>;
    casts[TENON_FLOAT64][TENON_INT64] = map<truncate_to_int64>;
    casts[TENON_FLOAT32][TENON_UINT8] = truncate<uint8_t>;
    casts[TENON_FLOAT32][TENON_INT8] = truncate<int8_t>;
    casts[TENON_FLOAT32][TENON_UINT16] = truncate<uint16_t>;
    casts[TENON_FLOAT32][TENON_INT16] = truncate<int16_t>;
    casts[TENON_FLOAT32][TENON_INT32] = truncate<int32_t>;
  }
  casts[TENON_FLOAT32][TENON_FLOAT16] = to_float16;
  casts[TENON_FLOAT32][TENON_BFLOAT16] = map<to_bfloat16>;
  casts[TENON_FLOAT16][TENON_FLOAT32] = from_float16;
  casts[TENON_BFLOAT16][TENON_FLOAT32] = map<from_bfloat16>;
  return casts;
}

}  // namespace casts
