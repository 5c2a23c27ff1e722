// The gradients of pools, and the maxima that keep their winners for them.

constexpr size_t in_whole_vectors(size_t count) { return (count + lanes - 1) / lanes * lanes; }

template <class Winner>
HWY_INLINE void store_winners(IntVector taps, Winner* to) {
  if constexpr (std::is_same_v<Winner, int32_t>) {
    hn::StoreU(taps, ints, to);
  } else {
    const hn::Rebind<Winner, Ints> narrow;
    hn::StoreU(hn::DemoteTo(narrow, taps), narrow, to);
  }
}

template <class Winner>
void choose_maxima(const WindowRow& shared, void* winners_of_row) {
  const WindowRow job = shared;  // So that no store can change it.
  const Taps rows(job.y, job.row);
  const auto channels = static_cast<int64_t>(job.channels);
  for (int64_t x = 0; x < job.x.output; ++x) {
    const Taps columns(job.x, x);
    Winner* winners = static_cast<Winner*>(winners_of_row) + x * in_whole_vectors(channels);
    const auto tap = [&](int64_t row, int64_t column) TENON_INLINED {
      return splat_int(static_cast<int32_t>(row * job.x.kernel + column));
    };
    for_each_vector(channels, [&](size_t c, size_t count) TENON_INLINED {
      Vector most = splat(MaxPolicy::start);
      IntVector winner = tap(rows.begin, columns.begin);
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        const float* line =
            job.image + (rows.origin + row * job.y.dilation) * job.x.input * channels + c;
        for (int64_t column = columns.begin; column < columns.end; ++column) {
          const Vector next =
              load_first(line + (columns.origin + column * job.x.dilation) * channels, count);
          const auto wins = hn::AndNot(hn::Le(next, most), hn::Eq(most, most));
          most = hn::IfThenElse(wins, next, most);
          winner = hn::IfThenElse(hn::RebindMask(ints, wins), tap(row, column), winner);
        }
      }
      store_winners(winner, winners + c);
      if (job.out)
        store_first(clamped(most, job.clamp.low, job.clamp.high), job.out + x * channels + c,
                    count);
    });
  }
}

// Adds what the windows of one output row pass to the job's row, which is their tap `row`. With no
// Winner they are averages.
template <class Winner>
HWY_INLINE void spread_windows(const PoolGradientRow job, int64_t output_row, int64_t row) {
  const Taps rows(job.y, output_row);
  const auto channels = static_cast<int64_t>(job.channels);
  for (int64_t x = 0; x < job.x.output; ++x) {
    const Taps columns(job.x, x);
    const int64_t pixel = output_row * job.x.output + x;
    const int64_t taps = job.counts_padding
                             ? rows.padded_count * columns.padded_count
                             : (rows.end - rows.begin) * (columns.end - columns.begin);
    const auto share = [&](size_t c, size_t count, int64_t column) TENON_INLINED {
      const Vector dy = load_first(job.dy + pixel * channels + c, count);
      if constexpr (std::is_void_v<Winner>) {
        return hn::Mul(dy, splat(1 / static_cast<float>(taps)));
      } else {
        const IntVector winner = load_ints(static_cast<const Winner*>(job.winners) +
                                           pixel * in_whole_vectors(channels) + c);
        const IntVector tap = splat_int(static_cast<int32_t>(row * job.x.kernel + column));
        return hn::IfThenElseZero(hn::RebindMask(floats, hn::Eq(winner, tap)), dy);
      }
    };
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      float* dx = job.dx + (columns.origin + column * job.x.dilation) * channels;
      for_each_vector(channels, [&](size_t c, size_t count) TENON_INLINED {
        store_first(hn::Add(load_first(dx + c, count), share(c, count, column)), dx + c, count);
      });
    }
  }
}

template <class Winner>
void pool_gradient_row(const PoolGradientRow& job) {
  std::fill_n(job.dx, job.x.input * job.channels, 0.F);
  for (int64_t row = 0; row < job.y.kernel; ++row) {
    const int64_t start = job.row + job.y.pad_before - row * job.y.dilation;
    if (start < 0) break;
    if (start % job.y.stride == 0 && start / job.y.stride < job.y.output)
      spread_windows<Winner>(job, start / job.y.stride, row);
  }
}

template <class Winner>
constexpr MaxPoolKernels max_pool_kernels{sizeof(Winner), choose_maxima<Winner>,
                                          pool_gradient_row<Winner>};
