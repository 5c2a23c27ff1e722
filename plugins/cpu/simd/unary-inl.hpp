// Functions of one number.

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

// Near zero that error would swamp the result, so the Taylor series takes over.
HWY_INLINE Vector error_function(Vector x) {
  const Vector square = hn::Mul(x, x);
  Vector series = splat(-0.026866171F);
  for (const float coefficient : {0.112837917F, -0.376126389F, 1.128379167F})
    series = hn::MulAdd(series, square, splat(coefficient));
  const Vector far = hn::CopySign(hn::Sub(splat(1), erf_complement(hn::Abs(x))), x);
  return hn::IfThenElse(hn::Lt(square, splat(0.0625F)), hn::Mul(series, x), far);
}

namespace unary {

using Function = Vector (*)(Vector x, Vector alpha, Vector beta);

HWY_INLINE Vector leaky_relu(Vector x, Vector alpha, Vector) {
  return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Mul(x, alpha), x);
}
HWY_INLINE Vector sigmoid(Vector x, Vector, Vector) { return logistic(x); }
HWY_INLINE Vector silu(Vector x, Vector, Vector) { return hn::Mul(x, logistic(x)); }
HWY_INLINE Vector tanh(Vector x, Vector, Vector) { return hn::Tanh(floats, clamped(x, -10, 10)); }
HWY_INLINE Vector hard_sigmoid(Vector x, Vector alpha, Vector beta) {
  return clamped(hn::MulAdd(x, alpha, beta), 0, 1);
}
HWY_INLINE Vector hard_swish(Vector x, Vector alpha, Vector beta) {
  return hn::Mul(x, hard_sigmoid(x, alpha, beta));
}
HWY_INLINE Vector gelu(Vector x, Vector, Vector) {
  const Vector tail =
      hn::Mul(splat(0.5F), erf_complement(hn::Abs(hn::Mul(x, splat(0.707106781F)))));
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, splat(0)), tail, hn::Sub(splat(1), tail)));
}
// (1 + tanh(u)) / 2 is logistic(2u), where 2u = sqrt(8 / pi) (x + 0.044715 x^3).
HWY_INLINE Vector gelu_tanh(Vector x, Vector, Vector) {
  return hn::Mul(
      x, logistic(hn::Mul(x, hn::MulAdd(hn::Mul(x, x), splat(0.071354816F), splat(1.595769122F)))));
}
HWY_INLINE Vector erf(Vector x, Vector, Vector) { return error_function(x); }
// Highway's Exp drops NaN, and holds only within a range. Beyond it float32 is 0 or infinite
// anyway.
HWY_INLINE Vector exp(Vector x, Vector, Vector) {
  return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(floats, clamped(x, -105, 90)));
}
HWY_INLINE Vector square(Vector x, Vector, Vector) { return hn::Mul(x, x); }
HWY_INLINE Vector sqrt(Vector x, Vector, Vector) { return hn::Sqrt(x); }
HWY_INLINE Vector reciprocal(Vector x, Vector, Vector) { return hn::Div(splat(1), x); }
HWY_INLINE Vector abs(Vector x, Vector, Vector) { return hn::Abs(x); }
HWY_INLINE Vector negate(Vector x, Vector, Vector) { return hn::Neg(x); }

template <Function Apply>
void kernel(const float* in, float* out, size_t size, float alpha, float beta) {
  for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
    store_first(Apply(load_first(in + i, count), splat(alpha), splat(beta)), out + i, count);
  });
}

constexpr Table<Unary, UnaryKernel> table() {
  Table<Unary, UnaryKernel> kernels{};
  kernels.of(Unary::clamp) = kernel<clamped>;
  kernels.of(Unary::leaky_relu) = kernel<leaky_relu>;
  kernels.of(Unary::sigmoid) = kernel<sigmoid>;
  kernels.of(Unary::silu) = kernel<silu>;
  kernels.of(Unary::tanh) = kernel<tanh>;
  kernels.of(Unary::hard_sigmoid) = kernel<hard_sigmoid>;
  kernels.of(Unary::hard_swish) = kernel<hard_swish>;
  kernels.of(Unary::gelu) = kernel<gelu>;
  kernels.of(Unary::gelu_tanh) = kernel<gelu_tanh>;
  kernels.of(Unary::erf) = kernel<erf>;
  kernels.of(Unary::exp) = kernel<exp>;
  kernels.of(Unary::square) = kernel<square>;
  kernels.of(Unary::sqrt) = kernel<sqrt>;
  kernels.of(Unary::reciprocal) = kernel<reciprocal>;
  kernels.of(Unary::abs) = kernel<abs>;
  kernels.of(Unary::negate) = kernel<negate>;
  return kernels;
}

}  // namespace unary
