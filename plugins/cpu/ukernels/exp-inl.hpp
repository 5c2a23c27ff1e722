// Below this, e^x would be denormal. Denormals are slow, so such results are treated as zero.
constexpr float least_exponent = -87;
// From this on, e^x overflows to infinity.
constexpr float most_exponent = 89;

// e^x = power * series, for x between the two limits above. With x log2(e) = n + f, `power` is 2^n
// and `series` is a minimax polynomial for 2^f with an error under 1e-7.
struct Exponential {
  HWY_INLINE explicit Exponential(Vector x) {
    // Adding this rounds to an integer, and leaves n + 127, the exponent field, in the low bits.
    const Vector rounder = splat(0x1.8p23F + 127);
    const Vector log2e = splat(std::numbers::log2e_v<float>);
    const Vector shifted = hn::MulAdd(x, log2e, rounder);
    const Vector f = hn::MulSub(x, log2e, hn::Sub(shifted, rounder));
    // NOLINTNEXTLINE(modernize-use-std-numbers): the fit moves this away from ln 2.
    constexpr float slope = 0.693146978F;
    series =
        polynomial(f, {0.00132647273F, 0.00967151305F, 0.0555073375F, 0.240222421F, slope, 1.F});
    power = hn::BitCast(floats,
                        hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<Floats>(), shifted)));
  }

  Vector power;
  Vector series;
};

HWY_INLINE Vector exp_nonpositive(Vector x) {
  const Exponential e(x);
  return hn::IfThenZeroElse(hn::Lt(x, splat(least_exponent)), hn::Mul(e.series, e.power));
}
