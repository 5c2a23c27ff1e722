// Near zero, 1 - erfc(x) has a large relative error, so a Taylor series is used there.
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
HWY_INLINE Vector elu(Vector x, Vector alpha, Vector beta) {
  const Vector below = exp_minus_one(clamped(x, -20, 0));
  return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Mul(below, alpha), hn::Mul(x, beta));
}
HWY_INLINE Vector sigmoid(Vector x, Vector, Vector) { return logistic(x); }
HWY_INLINE Vector silu(Vector x, Vector, Vector) { return times_logistic(x, x); }
HWY_INLINE Vector tanh(Vector x, Vector, Vector) {
  const Vector magnitude = at_most(splat(10), hn::Abs(x));
  const Vector excess = exp_minus_one(hn::Add(magnitude, magnitude));
  return hn::CopySignToAbs(hn::Div(excess, hn::Add(excess, splat(2))), x);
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
HWY_INLINE Vector exp(Vector x, Vector, Vector) { return exponential(x); }
HWY_INLINE Vector square(Vector x, Vector, Vector) { return hn::Mul(x, x); }
HWY_INLINE Vector sqrt(Vector x, Vector, Vector) { return hn::Sqrt(x); }
HWY_INLINE Vector reciprocal(Vector x, Vector, Vector) { return hn::Div(splat(1), x); }
HWY_INLINE Vector abs(Vector x, Vector, Vector) { return hn::Abs(x); }
HWY_INLINE Vector negate(Vector x, Vector, Vector) { return hn::Neg(x); }
// Not every version of Highway's rounding keeps the sign of a zero.
HWY_INLINE Vector floor(Vector x, Vector, Vector) { return hn::CopySign(hn::Floor(x), x); }
HWY_INLINE Vector ceil(Vector x, Vector, Vector) { return hn::CopySign(hn::Ceil(x), x); }
HWY_INLINE Vector round(Vector x, Vector, Vector) { return hn::CopySign(hn::Round(x), x); }
HWY_INLINE Vector sign(Vector x, Vector, Vector) {
  return hn::IfThenElse(hn::Gt(hn::Abs(x), splat(0)), hn::CopySignToAbs(splat(1), x), x);
}
HWY_INLINE Vector expm1(Vector x, Vector, Vector) {
  return hn::CopySign(
      hn::IfThenElse(hn::Gt(x, splat(20)), exponential(x), exp_minus_one(clamped(x, -20, 20))), x);
}
HWY_INLINE Vector softplus(Vector x, Vector, Vector) {
  return hn::Add(at_least(splat(0), x), hn::Log1p(floats, exponential(hn::Neg(hn::Abs(x)))));
}
// tanh(softplus(x)) is n / (n + 2), where n = e^x (e^x + 2).
HWY_INLINE Vector mish(Vector x, Vector, Vector) {
  const Vector power = exponential(at_most(splat(20), x));
  const Vector n = hn::Mul(power, hn::Add(power, splat(2)));
  return hn::Mul(x, hn::Div(n, hn::Add(n, splat(2))));
}

// Highway's functions hold for a limited range. The C library takes any vector that leaves it.
HWY_NOINLINE Vector by_lane(Vector x, float (*function)(float)) {
  float items[lanes];
  hn::StoreU(x, floats, items);
  for (float& item : items) item = function(item);
  return hn::LoadU(floats, items);
}
HWY_INLINE bool all_within(Vector x, float limit) {
  return hn::AllTrue(floats, hn::Le(hn::Abs(x), splat(limit)));
}
constexpr float largest_angle = HWY_NATIVE_FMA ? 39'000 : 8192;
constexpr float largest_float = std::numeric_limits<float>::max();

HWY_INLINE Vector sin(Vector x, Vector, Vector) {
  if (!all_within(x, largest_angle)) return by_lane(x, ::sinf);
  if constexpr (lanes == 1)  // The scalar version loses the sign of a zero.
    if (hn::GetLane(x) == 0) return x;
  return hn::Sin(floats, x);
}
HWY_INLINE Vector cos(Vector x, Vector, Vector) {
  return all_within(x, largest_angle) ? hn::Cos(floats, x) : by_lane(x, ::cosf);
}
HWY_INLINE Vector asin(Vector x, Vector, Vector) {
  return all_within(x, 1) ? hn::Asin(floats, x) : by_lane(x, ::asinf);
}
HWY_INLINE Vector acos(Vector x, Vector, Vector) {
  return all_within(x, 1) ? hn::Acos(floats, x) : by_lane(x, ::acosf);
}
HWY_INLINE Vector atan(Vector x, Vector, Vector) {
  return all_within(x, largest_float) ? hn::Atan(floats, x) : by_lane(x, ::atanf);
}
HWY_INLINE Vector tan(Vector x, Vector alpha, Vector beta) {
  return hn::Div(sin(x, alpha, beta), cos(x, alpha, beta));
}
HWY_INLINE Vector sinh(Vector x, Vector, Vector) {
  if (!all_within(x, 87)) return by_lane(x, ::sinhf);
  const Vector excess = exp_minus_one(hn::Abs(x));
  return hn::CopySign(
      hn::Mul(hn::Add(excess, hn::Div(excess, hn::Add(excess, splat(1)))), splat(0.5F)), x);
}
HWY_INLINE Vector cosh(Vector x, Vector, Vector) {
  if (!all_within(x, 87)) return by_lane(x, ::coshf);
  const Vector power = exponential(hn::Abs(x));
  return hn::MulAdd(power, splat(0.5F), hn::Div(splat(0.5F), power));
}
HWY_INLINE Vector asinh(Vector x, Vector, Vector) {
  return all_within(x, largest_float) ? hn::CopySign(hn::Asinh(floats, x), x)
                                      : by_lane(x, ::asinhf);
}
HWY_INLINE Vector acosh(Vector x, Vector, Vector) {
  const bool is_ordinary = hn::AllTrue(floats, hn::Eq(x, clamped(x, 1, largest_float)));
  return is_ordinary ? hn::Acosh(floats, x) : by_lane(x, ::acoshf);
}
HWY_INLINE Vector atanh(Vector x, Vector, Vector) {
  return all_within(x, 0.99999994F) ? hn::CopySign(hn::Atanh(floats, x), x) : by_lane(x, ::atanhf);
}
HWY_INLINE Vector log(Vector x, Vector, Vector) {
  const bool is_normal =
      hn::AllTrue(floats, hn::Eq(x, clamped(x, std::numeric_limits<float>::min(), largest_float)));
  return is_normal ? log_of_normal(x) : logarithm(floats, x);
}
HWY_INLINE Vector log1p(Vector x, Vector, Vector) {
  const bool is_ordinary = all_within(x, 1e30F) && hn::AllTrue(floats, hn::Gt(x, splat(-1)));
  return is_ordinary ? hn::Log1p(floats, x) : by_lane(x, ::log1pf);
}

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
  if (is_kept("Floor")) kernels.of(Unary::floor) = kernel<floor>;
  if (is_kept("Ceil")) kernels.of(Unary::ceil) = kernel<ceil>;
  if (is_kept("Round")) kernels.of(Unary::round) = kernel<round>;
  if (is_kept("Sign")) kernels.of(Unary::sign) = kernel<sign>;
  if (is_kept("Log")) kernels.of(Unary::log) = kernel<log>;
  if (is_kept("Log1p")) kernels.of(Unary::log1p) = kernel<log1p>;
  if (is_kept("Expm1")) kernels.of(Unary::expm1) = kernel<expm1>;
  if (is_kept("Softplus")) kernels.of(Unary::softplus) = kernel<softplus>;
  if (is_kept("Mish")) kernels.of(Unary::mish) = kernel<mish>;
  if (is_kept("Sin")) kernels.of(Unary::sin) = kernel<sin>;
  if (is_kept("Cos")) kernels.of(Unary::cos) = kernel<cos>;
  if (is_kept("Asin")) kernels.of(Unary::asin) = kernel<asin>;
  if (is_kept("Acos")) kernels.of(Unary::acos) = kernel<acos>;
  if (is_kept("Atan")) kernels.of(Unary::atan) = kernel<atan>;
  if (is_kept("Tan")) kernels.of(Unary::tan) = kernel<tan>;
  if (is_kept("Sinh")) kernels.of(Unary::sinh) = kernel<sinh>;
  if (is_kept("Cosh")) kernels.of(Unary::cosh) = kernel<cosh>;
  if (is_kept("Asinh")) kernels.of(Unary::asinh) = kernel<asinh>;
  if (is_kept("Acosh")) kernels.of(Unary::acosh) = kernel<acosh>;
  if (is_kept("Atanh")) kernels.of(Unary::atanh) = kernel<atanh>;
  return kernels;
}

}  // namespace unary
