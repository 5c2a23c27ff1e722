// Near zero, 1 - erfc(x) has a large relative error, so a Taylor series is used there.
HWY_INLINE Vector error_function(Vector x) {
  const Vector square = hn::Mul(x, x);
  Vector series = splat(-0.026866171F);
  for (const float coefficient : {0.112837917F, -0.376126389F, 1.128379167F})
    series = hn::MulAdd(series, square, splat(coefficient));
  const Vector far = hn::CopySign(hn::Sub(splat(1), erf_complement(hn::Abs(x))), x);
  return hn::IfThenElse(hn::Lt(square, splat(0.0625F)), hn::Mul(series, x), far);
}

// Routes NaN around a Highway math function, whose emulated version would cast NaN to an integer.
template <class Function>
HWY_INLINE Vector keeping_nan(Vector x, const Function& function) {
  const auto is_nan = hn::IsNaN(x);
  return hn::IfThenElse(is_nan, x, function(hn::IfThenZeroElse(is_nan, x)));
}

namespace unary {

using Function = Vector (*)(Vector x, Vector alpha, Vector beta);

HWY_INLINE Vector leaky_relu(Vector x, Vector alpha, Vector) {
  return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Mul(x, alpha), x);
}
HWY_INLINE Vector elu(Vector x, Vector alpha, Vector beta) {
  const auto is_negative = hn::Lt(x, splat(0));
  const Vector below = hn::Max(hn::IfThenElseZero(is_negative, x), splat(-20));
  return hn::IfThenElse(is_negative, hn::Mul(hn::Expm1(floats, below), alpha), hn::Mul(x, beta));
}
HWY_INLINE Vector sigmoid(Vector x, Vector, Vector) { return logistic(x); }
HWY_INLINE Vector silu(Vector x, Vector, Vector) { return times_logistic(x, x); }
HWY_INLINE Vector tanh(Vector x, Vector, Vector) {
  return keeping_nan(x,
                     [](Vector y) TENON_INLINED { return hn::Tanh(floats, clamped(y, -10, 10)); });
}
HWY_INLINE Vector hard_sigmoid(Vector x, Vector alpha, Vector beta) {
  return clamped(hn::MulAdd(x, alpha, beta), 0, 1);
}
HWY_INLINE Vector hard_swish(Vector x, Vector alpha, Vector beta) {
  return hn::Mul(x, hard_sigmoid(x, alpha, beta));
}
HWY_INLINE Vector gelu(Vector x, Vector, Vector) { return hn::Mul(x, normal_cdf(x)); }
HWY_INLINE Vector gelu_tanh(Vector x, Vector, Vector) {
  return times_logistic(
      x, hn::Mul(x, hn::MulAdd(hn::Mul(x, x), splat(gelu_cubic), splat(gelu_linear))));
}
HWY_INLINE Vector erf(Vector x, Vector, Vector) { return error_function(x); }
// Highway's Exp is valid only in a limited range. Outside it, e^x is 0 or infinite in float32.
HWY_INLINE Vector exp(Vector x, Vector, Vector) {
  return keeping_nan(x,
                     [](Vector y) TENON_INLINED { return hn::Exp(floats, clamped(y, -105, 90)); });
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
  kernels.of(Unary::elu) = kernel<elu>;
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
