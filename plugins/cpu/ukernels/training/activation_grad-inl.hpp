namespace activation_gradient {

using Function = Vector (*)(Vector saved, Vector dy, Vector alpha, Vector beta);

HWY_INLINE Vector clip(Vector y, Vector dy, Vector low, Vector high) {
  return hn::IfThenElseZero(hn::And(hn::Lt(low, y), hn::Lt(y, high)), dy);
}
HWY_INLINE Vector sigmoid(Vector y, Vector dy, Vector, Vector) {
  return hn::Mul(dy, hn::Mul(y, hn::Sub(splat(1), y)));
}
HWY_INLINE Vector tanh(Vector y, Vector dy, Vector, Vector) {
  return hn::Mul(dy, hn::NegMulAdd(y, y, splat(1)));
}
HWY_INLINE Vector gelu(Vector x, Vector dy, Vector, Vector) {
  const Vector density =
      hn::Mul(splat(0.398942280F), exp_nonpositive(hn::Mul(hn::Mul(x, x), splat(-0.5F))));
  return hn::Mul(dy, hn::MulAdd(x, density, normal_cdf(x)));
}

// The derivative of x * logistic(u), where `stretch` is x * du/dx.
HWY_INLINE Vector gated(Vector u, Vector stretch) {
  const Vector gate = logistic(u);
  return hn::MulAdd(hn::Mul(gate, hn::Sub(splat(1), gate)), stretch, gate);
}
// Clamping x keeps x^3 from overflowing. The derivative is already 0 or 1 at the bounds.
HWY_INLINE Vector gelu_tanh(Vector unbounded, Vector dy, Vector, Vector) {
  const Vector x = clamped(unbounded, -20, 20);
  const auto cubic = [&](float factor) TENON_INLINED {
    return hn::Mul(x, hn::MulAdd(hn::Mul(x, x), splat(factor), splat(gelu_linear)));
  };
  return hn::Mul(dy, gated(cubic(gelu_cubic), cubic(3 * gelu_cubic)));
}
HWY_INLINE Vector swish(Vector x, Vector dy, Vector alpha, Vector) {
  const Vector u = hn::Mul(x, alpha);
  return hn::Mul(dy, gated(u, u));
}
HWY_INLINE Vector hard_swish(Vector x, Vector dy, Vector, Vector) {
  const Vector between = hn::Mul(dy, hn::MulAdd(x, splat(1.F / 3), splat(0.5F)));
  return hn::IfThenZeroElse(hn::Le(x, splat(-3)), hn::IfThenElse(hn::Ge(x, splat(3)), dy, between));
}

template <Function Apply>
void kernel(const float* saved, const float* dy, float* dx, size_t size, float alpha, float beta) {
  for_each_vector(size, [&](size_t i, size_t count) TENON_INLINED {
    store_first(
        Apply(load_first(saved + i, count), load_first(dy + i, count), splat(alpha), splat(beta)),
        dx + i, count);
  });
}

constexpr Table<ActivationGradient, ActivationGradientKernel> table() {
  Table<ActivationGradient, ActivationGradientKernel> kernels{};
  kernels.of(ActivationGradient::clip) = kernel<clip>;
  kernels.of(ActivationGradient::sigmoid) = kernel<sigmoid>;
  kernels.of(ActivationGradient::tanh) = kernel<tanh>;
  kernels.of(ActivationGradient::gelu) = kernel<gelu>;
  kernels.of(ActivationGradient::gelu_tanh) = kernel<gelu_tanh>;
  kernels.of(ActivationGradient::hard_swish) = kernel<hard_swish>;
  kernels.of(ActivationGradient::swish) = kernel<swish>;
  return kernels;
}

}  // namespace activation_gradient
