// Depthwise convolution for kernel widths 3, 5 and 7. It loads each input once per tile, whereas
// the generic kernel in window-inl.hpp loads it once per output pixel.

// Computes `Pixels` outputs starting at pixel `x`, for one vector of channels. It adds the taps in
// the same order as the generic kernel, so both round alike.
template <int64_t Width, int64_t Stride, int64_t Pixels>
HWY_INLINE void sliding_tile(const WindowRow& job, const Taps& rows, int64_t x, size_t channel) {
  constexpr int64_t span = (Pixels - 1) * Stride + Width;
  const auto channels = static_cast<int64_t>(job.channels);
  const int64_t origin = x * Stride - job.x.pad_before;
  const int64_t room = job.x.input - origin;
  Vector sums[Pixels];
  unrolled<Pixels>([&](size_t p)
                       TENON_INLINED { sums[p] = hn::LoadU(floats, job.weights + channel); });
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    Vector weights[Width];
    unrolled<Width>([&](size_t k) TENON_INLINED {
      weights[k] =
          hn::LoadU(floats, job.weights + (1 + row * Width + k) * job.weight_stride + channel);
    });
    const float* in = job.image + channel;
    int64_t at = ((rows.origin + row * job.y.dilation) * job.x.input + origin) * channels;
    unrolled<span>([&](int64_t j) TENON_INLINED {
      if ((j >= Width / 2 || j >= -origin) && (j < span - Width / 2 || j < room)) {
        const Vector item = hn::LoadU(floats, in + at);
        unrolled<Width>([&](int64_t k) TENON_INLINED {
          if (const int64_t p = (j - k) / Stride; j >= k && (j - k) % Stride == 0 && p < Pixels)
            sums[p] = hn::MulAdd(item, weights[k], sums[p]);
        });
      }
      at += channels;
    });
  }
  float* out = job.out + x * channels + channel;
  unrolled<Pixels>([&](size_t p) TENON_INLINED {
    hn::StoreU(clamped(sums[p], job.clamp.low, job.clamp.high), floats, out + p * channels);
  });
}

// The last tile and the last vector overlap the ones before them, so there is no remainder loop.
template <int64_t Width, int64_t Stride, int64_t Pixels>
HWY_NOINLINE void sliding_row(const WindowRow& shared) {
  const WindowRow job = shared;  // A local copy, which the stores cannot alias.
  const Taps rows(job.y, job.row);
  for (int64_t x = 0; x < job.x.output; x += Pixels)
    for (size_t channel = 0; channel < job.channels; channel += lanes)
      sliding_tile<Width, Stride, Pixels>(job, rows, std::min(x, job.x.output - Pixels),
                                          std::min(channel, job.channels - lanes));
}

template <int64_t Width, int64_t Stride>
bool slide_if_it_fits(const WindowRow& job) {
  if (job.x.kernel != Width || job.x.stride != Stride) return false;
  const auto covered = [&](int64_t pixels) {
    return (job.x.output + pixels - 1) / pixels * pixels;
  };
  if (job.x.output >= 8 && covered(8) <= covered(7)) {
    sliding_row<Width, Stride, 8>(job);
  } else {
    sliding_row<Width, Stride, 7>(job);
  }
  return true;
}

void depthwise(const WindowRow& job) {
  const bool may_slide = job.channels >= lanes && job.x.output >= 7 && job.x.dilation == 1 &&
                         std::max(job.x.pad_before, job.x.pad_after) <= job.x.kernel / 2;
  if (may_slide &&
      (slide_if_it_fits<3, 1>(job) || slide_if_it_fits<3, 2>(job) || slide_if_it_fits<5, 1>(job) ||
       slide_if_it_fits<5, 2>(job) || slide_if_it_fits<7, 1>(job)))
    return;
  window_row<DepthwisePolicy>(job);
}
