// Accumulates the gradients of `Taps` taps for one vector of channels. Tap 0 also does the bias.
template <size_t Taps>
HWY_INLINE void sum_taps(const DepthwiseSums& job, size_t first_tap, size_t channel, size_t used) {
  Vector sums[Taps + 1];
  const float* taps[Taps + 1];
  unrolled<Taps + 1>([&](size_t t) TENON_INLINED { sums[t] = splat(0); });
  unrolled<Taps>([&](size_t t)
                     TENON_INLINED { taps[t] = job.x + job.tap_offsets[first_tap + t] + channel; });
  for (size_t pixel = 0; pixel < job.pixels; ++pixel) {
    const Vector dy = load_first(job.dy + job.dy_offsets[pixel] + channel, used);
    const size_t at = job.x_offsets[pixel];
    unrolled<Taps>([&](size_t t) TENON_INLINED {
      sums[t] = hn::MulAdd(load_first(taps[t] + at, used), dy, sums[t]);
    });
    sums[Taps] = hn::Add(sums[Taps], dy);
  }
  float* panel = job.panels + channel / panel_width * job.panel_size + channel % panel_width;
  const auto add_to = [](float* total, Vector sum) TENON_INLINED {
    hn::Store(hn::Add(hn::Load(floats, total), sum), floats, total);
  };
  unrolled<Taps>([&](size_t t)
                     TENON_INLINED { add_to(panel + job.tap_sums[first_tap + t], sums[t]); });
  if (first_tap == 0) add_to(panel, sums[Taps]);
}

// Processes the taps in groups of `Taps`, and returns the first tap that is left over.
template <size_t Taps>
HWY_NOINLINE size_t sum_taps_by(const DepthwiseSums& job, size_t tap) {
  for (; tap + Taps <= job.taps; tap += Taps) {
    for_each_vector(job.channels, [&](size_t channel, size_t used)
                                      TENON_INLINED { sum_taps<Taps>(job, tap, channel, used); });
    if (Taps == 0) break;
  }
  return tap;
}

void depthwise_sums(const DepthwiseSums& job) {
  if (job.taps == 0) sum_taps_by<0>(job, 0);
  sum_taps_by<1>(job, sum_taps_by<4>(job, sum_taps_by<6>(job, sum_taps_by<9>(job, 0))));
}
