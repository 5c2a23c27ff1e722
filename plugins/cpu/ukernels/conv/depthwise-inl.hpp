// Depthwise convolution for kernel widths 3, 5 and 7. It loads each input once per tile, whereas
// the generic kernel in window-inl.hpp loads it once per output pixel.

// Every nth pixel of a row, for a dilation of n. Among these pixels the taps are adjacent.
struct RowPhase {
  RowPhase(const WindowRow& job, int64_t phase)
      : step(job.x.dilation * static_cast<int64_t>(job.channels)),
        pad((job.x.pad_before - phase + job.x.dilation - 1) / job.x.dilation),
        first_input(phase - job.x.pad_before + pad * job.x.dilation),
        inputs((job.x.input - first_input + job.x.dilation - 1) / job.x.dilation),
        outputs((job.x.output - phase + job.x.dilation - 1) / job.x.dilation),
        out(job.out + phase * job.channels) {}

  int64_t step;
  int64_t pad;
  int64_t first_input;
  int64_t inputs;
  int64_t outputs;
  float* out;
};

// Computes `Pixels` outputs starting at pixel `x`, for one vector of channels. It adds the taps in
// the same order as the generic kernel, so both round alike.
template <int64_t Width, int64_t Stride, int64_t Pixels>
HWY_INLINE void sliding_tile(const WindowRow& job, const WindowTaps& rows, const RowPhase& phase,
                             int64_t x, size_t channel) {
  constexpr int64_t span = (Pixels - 1) * Stride + Width;
  const auto channels = static_cast<int64_t>(job.channels);
  const int64_t origin = x * Stride - phase.pad;
  const int64_t room = phase.inputs - origin;
  Vector sums[Pixels];
  unrolled<Pixels>([&](size_t p)
                       TENON_INLINED { sums[p] = hn::LoadU(floats, job.weights + channel); });
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    Vector weights[Width];
    unrolled<Width>([&](size_t k) TENON_INLINED {
      weights[k] = hn::LoadU(floats, job.weights + (1 + row * Width + k) * job.channels + channel);
    });
    const float* in = job.image + channel;
    int64_t at =
        ((rows.origin + row * job.y.dilation) * job.x.input + phase.first_input) * channels +
        origin * phase.step;
    unrolled<span>([&](int64_t j) TENON_INLINED {
      if ((j >= Width / 2 || j >= -origin) && (j < span - Width / 2 || j < room)) {
        const Vector item = hn::LoadU(floats, in + at);
        unrolled<Width>([&](int64_t k) TENON_INLINED {
          if (const int64_t p = (j - k) / Stride; j >= k && (j - k) % Stride == 0 && p < Pixels)
            sums[p] = hn::MulAdd(item, weights[k], sums[p]);
        });
      }
      at += phase.step;
    });
  }
  float* out = phase.out + x * phase.step + channel;
  unrolled<Pixels>([&](size_t p) TENON_INLINED {
    hn::StoreU(clamped(sums[p], job.clamp.low, job.clamp.high), floats, out + p * phase.step);
  });
}

// The last tile and the last vector overlap the ones before them, so there is no remainder loop.
template <int64_t Width, int64_t Stride, int64_t Pixels>
HWY_NOINLINE void sliding_row(const WindowRow& shared) {
  const WindowRow job = shared;  // A local copy, which the stores cannot alias.
  const WindowTaps rows(job.y, job.row);
  for (int64_t index = 0; index < job.x.dilation; ++index) {
    const RowPhase phase(job, index);
    for (int64_t x = 0; x < phase.outputs; x += Pixels)
      for (size_t channel = 0; channel < job.channels; channel += lanes)
        sliding_tile<Width, Stride, Pixels>(job, rows, phase, std::min(x, phase.outputs - Pixels),
                                            std::min(channel, job.channels - lanes));
  }
}

// Chooses the tile that overlaps least.
template <int64_t Width, int64_t Stride>
bool slide_if_it_fits(const WindowRow& job) {
  if (job.x.kernel != Width || job.x.stride != Stride) return false;
  const int64_t outputs = job.x.output / job.x.dilation;
  const auto cost = [&](int64_t pixels) {
    return outputs < pixels ? INT64_MAX : (outputs + pixels - 1) / pixels * (pixels + 1);
  };
  if (cost(5) < std::min(cost(7), cost(8))) {
    sliding_row<Width, Stride, 5>(job);
  } else if (cost(7) < cost(8)) {
    sliding_row<Width, Stride, 7>(job);
  } else {
    sliding_row<Width, Stride, 8>(job);
  }
  return true;
}

void depthwise(const WindowRow& job) {
  const WindowAxis& x = job.x;
  const int64_t overhang = std::max(x.pad_before, x.reach(x.output) - x.pad_before - x.input);
  const bool may_slide = job.channels >= lanes && x.output >= 5 * x.dilation &&
                         std::min(x.dilation, x.stride) == 1 && x.pad_before >= 0 &&
                         overhang <= x.kernel / 2 * x.dilation;
  if (may_slide &&
      (slide_if_it_fits<3, 1>(job) || slide_if_it_fits<3, 2>(job) || slide_if_it_fits<5, 1>(job) ||
       slide_if_it_fits<5, 2>(job) || slide_if_it_fits<7, 1>(job)))
    return;
  window_row<DepthwisePolicy>(job);
}
