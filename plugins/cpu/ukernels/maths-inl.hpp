// Exponentials and logarithms that are accurate to a few units in the last place.

// e^x = 2^n (1 + excess), for x between -150 and 150.
struct SplitExponential {
  HWY_INLINE explicit SplitExponential(Vector x) {
    // Adding this rounds to an integer, and leaves it in the low bits.
    const Vector rounder = splat(0x1.8p23F);
    const Vector shifted = hn::MulAdd(x, splat(std::numbers::log2e_v<float>), rounder);
    whole = hn::Sub(shifted, rounder);
    n = hn::Sub(hn::BitCast(ints, shifted), hn::BitCast(ints, rounder));
    // ln 2 in two parts, of which the first has so few bits that its product is exact.
    constexpr float ln2_head = 0x1.62e4p-1F;  // NOLINT(modernize-use-std-numbers)
    const Vector rest =
        hn::NegMulAdd(whole, splat(0x1.7f7d1cp-20F), hn::NegMulAdd(whole, splat(ln2_head), x));
    // A minimax polynomial with a relative error under 2e-8.
    const Vector series = polynomial(
        rest, {0.00138825143F, 0.00836655732F, 0.041667201F, 0.166665433F, 0.499999981F});
    excess = hn::MulAdd(hn::Mul(rest, rest), series, rest);
  }

  IntVector n;
  Vector whole;  // The same number.
  Vector excess;
};

HWY_INLINE Vector power_of_two(IntVector n) {
  return hn::BitCast(floats, hn::ShiftLeft<23>(hn::Add(n, splat_int(127))));
}

HWY_INLINE Vector exponential(Vector x) {
  const SplitExponential e(clamped(x, -105, 90));
#if HWY_TARGET == HWY_AVX3
  return Vector{_mm512_scalef_ps(hn::Add(e.excess, splat(1)).raw, e.whole.raw)};
#else
  // Two factors reach the subnormal numbers and infinity, which one power of two cannot.
  const IntVector half = hn::ShiftRight<1>(e.n);
  const Vector first = power_of_two(half);
  return hn::Mul(hn::MulAdd(e.excess, first, first), power_of_two(hn::Sub(e.n, half)));
#endif
}

// For x between -87 and 87.
HWY_INLINE Vector exp_minus_one(Vector x) {
  const SplitExponential e(x);
  const Vector power = power_of_two(e.n);
  return hn::MulAdd(e.excess, power, hn::Sub(power, splat(1)));
}

// For a positive, normal x = 2^n (1 + rest), where 1 + rest is within a factor of sqrt(2) of 1.
HWY_INLINE Vector log_of_normal(Vector x) {
  const IntVector bits = hn::BitCast(ints, x);
  const IntVector n =
      hn::ShiftRight<23>(hn::Sub(bits, hn::BitCast(ints, splat(std::numbers::sqrt2_v<float> / 2))));
  const Vector rest = hn::Sub(hn::BitCast(floats, hn::Sub(bits, hn::ShiftLeft<23>(n))), splat(1));
  // A minimax polynomial with a relative error of 3e-8.
  const Vector series =
      polynomial(rest, {0.087348411F, -0.14307521F, 0.149179739F, -0.165705083F, 0.199620721F,
                        -0.250017552F, 0.333339502F, -0.499999916F});
  return hn::MulAdd(hn::ConvertTo(floats, n), splat(std::numbers::ln2_v<float>),
                    hn::MulAdd(hn::Mul(rest, rest), series, rest));
}

// Takes any x. Highway's Log takes only positive, finite numbers.
template <class Tag>
HWY_INLINE hn::Vec<Tag> logarithm(Tag tag, hn::Vec<Tag> x) {
  const auto zero = hn::Zero(tag);
  const auto infinity = hn::Set(tag, std::numeric_limits<hn::TFromD<Tag>>::infinity());
  const auto above = hn::IfThenElse(hn::Lt(x, infinity), hn::Log(tag, x), x);
  const auto below = hn::IfThenElse(hn::Eq(x, zero), hn::Neg(infinity), hn::NaN(tag));
  return hn::IfThenElse(hn::Gt(x, zero), above, below);
}

using Doubles = hn::ScalableTag<double>;
using DoubleVector = hn::Vec<Doubles>;
constexpr Doubles doubles;
constexpr hn::Rebind<float, Doubles> narrow_floats;

HWY_INLINE DoubleVector splat_double(double value) { return hn::Set(doubles, value); }

// e^x = power (1 + excess) in double precision, with x clamped to where a float32 result can depend
// on it. Nothing is fused, so every instruction set gives the same bits.
struct PreciseExponential {
  HWY_INLINE explicit PreciseExponential(DoubleVector x) {
    const DoubleVector limit = splat_double(200);
    x = hn::IfThenElse(hn::Gt(hn::Abs(x), limit), hn::CopySignToAbs(limit, x), x);
    const DoubleVector rounder = splat_double(0x1.8p52 + 1023);
    const DoubleVector shifted = hn::Add(hn::Mul(x, splat_double(std::numbers::log2e)), rounder);
    const DoubleVector rest =
        hn::Sub(x, hn::Mul(hn::Sub(shifted, rounder), splat_double(std::numbers::ln2)));
    // The Taylor series, up to the 11th power.
    constexpr double factorials[] = {39'916'800, 3'628'800, 362'880, 40'320, 5040, 720,
                                     120,        24,        6,       2,      1};
    excess = hn::Mul(rest, splat_double(1 / factorials[0]));
    unrolled<std::size(factorials), 1>([&](size_t i) TENON_INLINED {
      excess = hn::Mul(hn::Add(excess, splat_double(1 / factorials[i])), rest);
    });
    power = hn::BitCast(doubles,
                        hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<Doubles>(), shifted)));
  }

  HWY_INLINE DoubleVector value() const { return hn::Add(hn::Mul(excess, power), power); }
  HWY_INLINE DoubleVector minus_one() const {
    return hn::Add(hn::Mul(excess, power), hn::Sub(power, splat_double(1)));
  }

  DoubleVector power;
  DoubleVector excess;
};

HWY_INLINE DoubleVector load_widened(const float* from, size_t count) {
  return hn::PromoteTo(doubles, load_some(narrow_floats, from, count));
}

HWY_INLINE void store_narrowed(DoubleVector value, float* to, size_t count) {
#if HWY_TARGET == HWY_SCALAR || \
    HWY_TARGET == HWY_EMU128  // Their DemoteTo does not overflow to infinity.
  double items[hn::MaxLanes(doubles)];
  hn::StoreU(value, doubles, items);
  std::transform(items, items + count, to, [](double item) { return static_cast<float>(item); });
#else
  store_some(hn::DemoteTo(narrow_floats, value), narrow_floats, to, count);
#endif
}
