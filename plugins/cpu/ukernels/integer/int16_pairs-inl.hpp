// Vectors whose 32-bit lanes each hold two int16. Their dot product accumulates in int32, so it
// does not saturate as the 8-bit multiply instructions can.

using Pairs = IntVector;

// Packs the low 16 bits of each lane of `first` and `second`.
HWY_INLINE Pairs pairs_of(IntVector first, IntVector second) {
  return hn::Or(hn::And(first, splat_int(0xFFFF)), hn::ShiftLeft<16>(second));
}

HWY_INLINE Pairs splat_pair(const int16_t* pair) {
  int32_t both = 0;
  std::memcpy(&both, pair, sizeof both);
  return splat_int(both);
}

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE IntVector dot(Pairs a, Pairs b) {
  const auto first = [](Pairs pairs) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pairs)); };
  return hn::Add(hn::Mul(first(a), first(b)),
                 hn::Mul(hn::ShiftRight<16>(a), hn::ShiftRight<16>(b)));
}

template <bool HasZeros>
HWY_INLINE Pairs load_weights(const int8_t* weights, const int16_t* zeros, size_t vector) {
  const int zero = HasZeros ? zeros[2 * vector] : 0;
  return pairs_of(splat_int(weights[2 * vector] - zero), splat_int(weights[2 * vector + 1] - zero));
}

#else

constexpr hn::Repartition<int16_t, Ints> shorts;

HWY_INLINE IntVector dot(Pairs a, Pairs b) {
  IntVector rest = hn::Zero(ints);
  const IntVector some = hn::ReorderWidenMulAccumulate(
      ints, hn::BitCast(shorts, a), hn::BitCast(shorts, b), hn::Zero(ints), rest);
  return hn::RearrangeToOddPlusEven(some, rest);
}

// Loads one vector of a panel's interleaved row pair, widens it and subtracts the zero points.
template <bool HasZeros>
HWY_INLINE Pairs load_weights(const int8_t* weights, const int16_t* zeros, size_t vector) {
  const hn::Rebind<int8_t, decltype(shorts)> bytes;
  auto wide = hn::PromoteTo(shorts, hn::LoadU(bytes, weights + 2 * lanes * vector));
  if constexpr (HasZeros) wide = hn::Sub(wide, hn::LoadU(shorts, zeros + 2 * lanes * vector));
  return hn::BitCast(ints, wide);
}

#endif

// Loads `panel_width` elements from each pointer, and pairs first[i] with second[i].
template <class T>
HWY_INLINE void load_interleaved(const T* first, const T* second, Pairs (&pairs)[2]) {
#if HWY_TARGET != HWY_SCALAR
  // Highway interleaves within 16-byte blocks, so wider panels would come out of order.
  if constexpr (sizeof(T) == 1 && panel_width <= 16) {
    const hn::Rebind<T, decltype(shorts)> bytes;
    const auto a = hn::LoadU(bytes, first);
    const auto b = hn::LoadU(bytes, second);
    pairs[0] = hn::BitCast(ints, hn::PromoteTo(shorts, hn::InterleaveLower(bytes, a, b)));
    pairs[1] = hn::BitCast(ints, hn::PromoteTo(shorts, hn::InterleaveUpper(bytes, a, b)));
    return;
  }
#endif
  pairs[0] = pairs_of(load_ints(first), load_ints(second));
  pairs[1] = pairs_of(load_ints(first + lanes), load_ints(second + lanes));
}
