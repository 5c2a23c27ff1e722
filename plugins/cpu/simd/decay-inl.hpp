// The exponential function, for softmax and the activations.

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
