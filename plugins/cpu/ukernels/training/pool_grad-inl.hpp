constexpr size_t in_whole_vectors(size_t count) { return (count + lanes - 1) / lanes * lanes; }

template <class Argmax>
HWY_INLINE void store_argmaxes(IntVector taps, Argmax* to) {
  if constexpr (std::is_same_v<Argmax, int32_t>) {
    hn::StoreU(taps, ints, to);
  } else {
    const hn::Rebind<Argmax, Ints> narrow;
    hn::StoreU(hn::DemoteTo(narrow, taps), narrow, to);
  }
}

template <class Argmax>
void argmax_row(const WindowRow& shared, void* argmaxes_of_row) {
  const WindowRow job = shared;  // A local copy, which the stores cannot alias.
  const WindowTaps rows(job.y, job.row);
  const auto channels = static_cast<int64_t>(job.channels);
  for (int64_t x = 0; x < job.x.output; ++x) {
    const WindowTaps columns(job.x, x);
    Argmax* argmaxes = static_cast<Argmax*>(argmaxes_of_row) + x * in_whole_vectors(channels);
    const auto tap = [&](int64_t row, int64_t column) TENON_INLINED {
      return splat_int(static_cast<int32_t>(row * job.x.kernel + column));
    };
    for_each_vector(channels, [&](size_t c, size_t count) TENON_INLINED {
      Vector most = splat(MaxPolicy::start);
      IntVector argmax = tap(rows.begin, columns.begin);
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        const float* line =
            job.image + (rows.origin + row * job.y.dilation) * job.x.input * channels + c;
        for (int64_t column = columns.begin; column < columns.end; ++column) {
          const Vector next =
              load_first(line + (columns.origin + column * job.x.dilation) * channels, count);
          const auto wins = hn::AndNot(hn::Le(next, most), hn::Eq(most, most));
          most = hn::IfThenElse(wins, next, most);
          argmax = hn::IfThenElse(hn::RebindMask(ints, wins), tap(row, column), argmax);
        }
      }
      store_argmaxes(argmax, argmaxes + c);
      if (job.out)
        store_first(clamped(most, job.clamp.low, job.clamp.high), job.out + x * channels + c,
                    count);
    });
  }
}

// Adds the gradient from `output_row` to the job's input row, which is row `row` of those windows.
// `Argmax` is void for AveragePool.
template <class Argmax>
HWY_INLINE void scatter_windows(const PoolGradientRow job, int64_t output_row, int64_t row) {
  const WindowTaps rows(job.y, output_row);
  const auto channels = static_cast<int64_t>(job.channels);
  for (int64_t x = 0; x < job.x.output; ++x) {
    const WindowTaps columns(job.x, x);
    const int64_t pixel = output_row * job.x.output + x;
    const int64_t taps = job.counts_padding
                             ? rows.padded_count * columns.padded_count
                             : (rows.end - rows.begin) * (columns.end - columns.begin);
    const auto share = [&](size_t c, size_t count, int64_t column) TENON_INLINED {
      const Vector dy = load_first(job.dy + pixel * channels + c, count);
      if constexpr (std::is_void_v<Argmax>) {
        return hn::Mul(dy, splat(1 / static_cast<float>(taps)));
      } else {
        const IntVector argmax = load_ints(static_cast<const Argmax*>(job.argmaxes) +
                                           pixel * in_whole_vectors(channels) + c);
        const IntVector tap = splat_int(static_cast<int32_t>(row * job.x.kernel + column));
        return hn::IfThenElseZero(hn::RebindMask(floats, hn::Eq(argmax, tap)), dy);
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

template <class Argmax>
void pool_gradient_row(const PoolGradientRow& job) {
  std::fill_n(job.dx, job.x.input * job.channels, 0.F);
  for (int64_t row = 0; row < job.y.kernel; ++row) {
    const int64_t start = job.row + job.y.pad_before - row * job.y.dilation;
    if (start < 0) break;
    if (start % job.y.stride == 0 && start / job.y.stride < job.y.output)
      scatter_windows<Argmax>(job, start / job.y.stride, row);
  }
}

template <class Argmax>
constexpr MaxPoolKernels max_pool_kernels{sizeof(Argmax), argmax_row<Argmax>,
                                          pool_gradient_row<Argmax>};
