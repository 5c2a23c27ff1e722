// The GEMM epilogue: applies `results` to `Count` accumulators, and stores `used` lanes of each.
template <size_t Count, class Offset>
HWY_INLINE void store_results(const Results& results, Vector* sums, const Offset& offset,
                              size_t used) {
  if (const float* residual = results.residual) {
    unrolled<Count>([&](size_t i) TENON_INLINED {
      sums[i] = hn::Add(sums[i], load_first(residual + offset(i), used));
    });
  }
  const Vector low = splat(results.clamp.low);
  const Vector high = splat(results.clamp.high);
  if (const float* mask = results.mask) {
    unrolled<Count>([&](size_t i) TENON_INLINED {
      const Vector y = load_first(mask + offset(i), used);
      sums[i] = hn::IfThenElseZero(hn::And(hn::Lt(low, y), hn::Lt(y, high)), sums[i]);
    });
  } else {
    unrolled<Count>([&](size_t i) TENON_INLINED { sums[i] = clamped(sums[i], low, high); });
  }
  float* out = results.out;
  unrolled<Count>([&](size_t i) TENON_INLINED { store_first(sums[i], out + offset(i), used); });
}
