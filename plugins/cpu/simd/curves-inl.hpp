// The curves that activations and their gradients are made of.

HWY_INLINE Vector logistic(Vector x) {
  const Vector one = splat(1);
  const Vector small = decay(hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, splat(0)), small, one), hn::Add(one, small));
}

// Abramowitz and Stegun's formula 7.1.26, whose error is under 1.5e-7.
HWY_INLINE Vector erf_complement(Vector magnitude) {
  const Vector t = hn::Div(splat(1), hn::MulAdd(splat(0.3275911F), magnitude, splat(1)));
  Vector series = splat(1.061405429F);
  for (const float coefficient : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F})
    series = hn::MulAdd(series, t, splat(coefficient));
  return hn::Mul(hn::Mul(series, t), decay(hn::Neg(hn::Mul(magnitude, magnitude))));
}

HWY_INLINE Vector normal_cdf(Vector x) {
  const Vector tail =
      hn::Mul(splat(0.5F), erf_complement(hn::Abs(hn::Mul(x, splat(0.707106781F)))));
  return hn::IfThenElse(hn::Lt(x, splat(0)), tail, hn::Sub(splat(1), tail));
}

// Gelu's (1 + tanh(u)) / 2 is logistic(2u), where 2u = sqrt(8 / pi) (x + 0.044715 x^3).
constexpr float gelu_linear = 1.595769122F;
constexpr float gelu_cubic = 0.071354816F;
