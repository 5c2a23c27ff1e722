// The generic kernel for depthwise convolution and pooling. A policy class supplies the arithmetic.

struct DepthwisePolicy {
  static constexpr bool is_weighted = true;
  static constexpr bool is_averaged = false;
  static constexpr float start = 0;
  static HWY_INLINE Vector step(Vector sum, Vector x, Vector weight) {
    return hn::MulAdd(x, weight, sum);
  }
};

struct MaxPolicy {
  static constexpr bool is_weighted = false;
  static constexpr bool is_averaged = false;
  static constexpr float start = -std::numeric_limits<float>::infinity();
  static HWY_INLINE Vector step(Vector most, Vector x, Vector /*weight*/) {
    return larger(x, most);
  }
};

struct AveragePolicy {
  static constexpr bool is_weighted = false;
  static constexpr bool is_averaged = true;
  static constexpr float start = 0;
  static HWY_INLINE Vector step(Vector sum, Vector x, Vector /*weight*/) { return hn::Add(sum, x); }
};

// Adjacent output pixels whose windows have the same taps inside the image.
struct WindowSpan {
  const float* in;       // The first pixel's first tap inside the image.
  const float* weights;  // The weights of that tap.
  int64_t rows;
  int64_t columns;
  float scale;
  float* out;
};

// Computes Pixels x Vectors results starting at `channel`, using `count` lanes of each vector.
template <class Policy, size_t Pixels, size_t Vectors>
HWY_INLINE void window_tile(const WindowRow& job, const WindowSpan& span, size_t channel,
                            size_t count) {
  const size_t channels = job.channels;
  const size_t pixel_step = job.x.stride * channels;
  const size_t column_step = job.x.dilation * channels;
  const auto weight_at = [&](const float* row, size_t v) TENON_INLINED {
    return Policy::is_weighted ? load_first(row + channel + v * lanes, count)
                               : splat(Policy::start);
  };
  Vector results[Pixels * Vectors];
  unrolled<Pixels * Vectors>(
      [&](size_t i) TENON_INLINED { results[i] = weight_at(job.weights, i % Vectors); });

  for (int64_t row = 0; row < span.rows; ++row) {
    const float* in = span.in + row * job.y.dilation * job.x.input * channels + channel;
    const float* weights =
        Policy::is_weighted ? span.weights + row * job.x.kernel * channels : nullptr;
    for (int64_t column = 0; column < span.columns; ++column, in += column_step) {
      unrolled<Vectors>([&](size_t v) TENON_INLINED {
        const Vector weight = weight_at(weights, v);
        unrolled<Pixels>([&](size_t p) TENON_INLINED {
          Vector& result = results[p * Vectors + v];
          result = Policy::step(result, load_first(in + p * pixel_step + v * lanes, count), weight);
        });
      });
      if constexpr (Policy::is_weighted) weights += channels;
    }
  }

  const Vector low = splat(job.clamp.low);
  const Vector high = splat(job.clamp.high);
  float* out = span.out + channel;
  unrolled<Pixels * Vectors>([&](size_t i) TENON_INLINED {
    const Vector result = Policy::is_averaged ? hn::Mul(results[i], splat(span.scale)) : results[i];
    store_first(clamped(result, low, high), out + i / Vectors * channels + i % Vectors * lanes,
                count);
  });
}

template <class Policy, size_t Pixels, size_t Vectors>
HWY_NOINLINE void window_pixels(const WindowRow& job, const WindowSpan& span) {
  const size_t channels = job.channels;
  if (channels < lanes) {
    window_tile<Policy, Pixels, 1>(job, span, 0, channels);
    return;
  }
  size_t channel = 0;
  for (; channel + Vectors * lanes <= channels; channel += Vectors * lanes)
    window_tile<Policy, Pixels, Vectors>(job, span, channel, lanes);
  // The last vector overlaps the one before it, so a few results are written twice.
  for (; channel < channels; channel += lanes)
    window_tile<Policy, Pixels, 1>(job, span, std::min(channel, channels - lanes), lanes);
}

template <class Policy>
void window_row(const WindowRow& job) {
  const WindowTaps rows(job.y, job.row);
  const auto channels = static_cast<int64_t>(job.channels);
  const auto is_whole = [&](int64_t x) {
    const int64_t origin = x * job.x.stride - job.x.pad_before;
    return x < job.x.output && origin >= 0 &&
           origin + (job.x.kernel - 1) * job.x.dilation < job.x.input;
  };
  for (int64_t x = 0; x < job.x.output;) {
    const WindowTaps columns(job.x, x);
    WindowSpan span{
        job.image, job.weights,           rows.end - rows.begin, columns.end - columns.begin,
        1,         job.out + x * channels};
    if (span.rows > 0 && span.columns > 0) {
      span.in += ((rows.origin + rows.begin * job.y.dilation) * job.x.input + columns.origin +
                  columns.begin * job.x.dilation) *
                 channels;
      if constexpr (Policy::is_weighted)
        span.weights += (1 + rows.begin * job.x.kernel + columns.begin) * channels;
    }
    if constexpr (Policy::is_averaged)
      span.scale /= static_cast<float>(rows.divisor(job.counts_padding) *
                                       columns.divisor(job.counts_padding));

    if (is_whole(x) && is_whole(x + 3)) {
      window_pixels<Policy, 4, 2>(job, span);
      x += 4;
    } else if (is_whole(x) && is_whole(x + 1)) {
      window_pixels<Policy, 2, 4>(job, span);
      x += 2;
    } else {
      window_pixels<Policy, 1, 4>(job, span);
      x += 1;
    }
  }
}
