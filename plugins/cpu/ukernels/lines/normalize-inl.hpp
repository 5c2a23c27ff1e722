// Means and variances, and the scaling of LayerNormalization.

// The sums of deviations and of their squares. They are taken in parts, which limits their
// rounding error, and each part has two chains, which hides the latency of the additions.
struct Deviations {
  template <class Deviation>
  HWY_INLINE Deviations(size_t steps, const Deviation& deviation) {
    for (size_t step = 0; step < steps;) {
      Vector sums[2] = {splat(0), splat(0)};
      Vector squared[2] = {splat(0), splat(0)};
      const auto take = [&](size_t chain) TENON_INLINED {
        const Vector x = deviation(step + chain);
        sums[chain] = hn::Add(sums[chain], x);
        squared[chain] = hn::MulAdd(x, x, squared[chain]);
      };
      const size_t end = std::min(steps, step + 128);
      for (; step + 2 <= end; step += 2) unrolled<2>(take);
      if (step < end) take(0);
      step = end;
      sum = hn::Add(sum, hn::Add(sums[0], sums[1]));
      squares = hn::Add(squares, hn::Add(squared[0], squared[1]));
    }
  }

  Vector sum = splat(0);
  Vector squares = splat(0);
};

// Takes the mean deviation from the estimate, and the mean of its square. No element is nearer to
// the mean than the estimate is, so the subtraction cancels little.
HWY_INLINE Moments corrected(float estimate, float correction, float square) {
  const float excess = std::min(correction * correction, std::numeric_limits<float>::max());
  return {estimate, correction, std::max(square - excess, 0.F)};
}

// Each stage is done for all rows before the next, so that short rows overlap in the pipeline.
HWY_INLINE void moments_of_rows(const float* in, size_t size, size_t rows, bool centres,
                                Moments* out) {
  const float share = 1 / static_cast<float>(size);
  for (size_t r = 0; r < rows; ++r) {
    const float* row = in + r * size;
    // Summing differences from the first value keeps a large offset out of the rounding error.
    const auto difference = [&](size_t i, size_t count) TENON_INLINED {
      return hn::Sub(load_first(row + i, count), splat(*row));
    };
    out[r].estimate = centres ? *row + reduce_row<Sum>(floats, size, difference) * share : 0;
  }
  for (size_t r = 0; r < rows; ++r, in += size) {
    const float estimate = out[r].estimate;
    Deviations all(size / lanes, [&](size_t step) TENON_INLINED {
      return hn::Sub(hn::LoadU(floats, in + step * lanes), splat(estimate));
    });
    if (const size_t rest = size % lanes; rest > 0) {
      const Vector x = hn::Sub(load_first(in + size - rest, rest, estimate), splat(estimate));
      all.sum = hn::Add(all.sum, x);
      all.squares = hn::MulAdd(x, x, all.squares);
    }
    out[r] = corrected(estimate, centres ? fold_lanes<Sum>(floats, all.sum) * share : 0,
                       fold_lanes<Sum>(floats, all.squares) * share);
  }
}

void moments(const LineBlock& shared, bool centres) {
  const LineBlock block = shared;
  const auto* in = static_cast<const float*>(block.in);
  auto* out = static_cast<Moments*>(block.out);
  if (block.are_rows()) {
    moments_of_rows(in, block.depth, block.count, centres, out);
    return;
  }
  const Vector share = splat(1 / static_cast<float>(block.depth));
  for_each_vector(block.count, [&](size_t column, size_t count) TENON_INLINED {
    Vector estimate = centres ? load_first(in + column, count) : splat(0);
    const auto deviation = [&](size_t row) TENON_INLINED {
      return hn::Sub(load_first(in + row * block.stride + column, count), estimate);
    };
    if (centres) estimate = hn::MulAdd(Deviations(block.depth, deviation).sum, share, estimate);
    const Deviations all(block.depth, deviation);
    float parts[3][lanes];
    hn::StoreU(estimate, floats, parts[0]);
    hn::StoreU(centres ? hn::Mul(all.sum, share) : splat(0), floats, parts[1]);
    hn::StoreU(hn::Mul(all.squares, share), floats, parts[2]);
    for (size_t i = 0; i < count; ++i)
      out[column + i] = corrected(parts[0][i], parts[1][i], parts[2][i]);
  });
}

void standardize(const LineBlock& shared, const Standardization& how) {
  const LineBlock block = shared;
  const auto* in = static_cast<const float*>(block.in);
  auto* out = static_cast<float*>(block.out);
  const float* scale = how.scale;
  const float* shift = how.shift;
  float factors[LineBlock::max_count];
  for (size_t r = 0; r < block.count; ++r) factors[r] = how.moments[r].variance + how.epsilon;
  for_each_vector(block.count, [&](size_t r, size_t count) TENON_INLINED {
    hn::StoreU(hn::Div(splat(1), hn::Sqrt(load_first(factors + r, count, 1))), floats, factors + r);
  });
  for (size_t r = 0; r < block.count; ++r, in += block.depth, out += block.depth) {
    const Vector estimate = splat(how.moments[r].estimate);
    const Vector correction = splat(how.moments[r].correction);
    const Vector factor = splat(factors[r]);
    for_each_vector(block.depth, [&](size_t i, size_t count) TENON_INLINED {
      const Vector centred = hn::Sub(hn::Sub(load_first(in + i, count), estimate), correction);
      store_first(hn::MulAdd(hn::Mul(centred, factor), load_first(scale + i, count),
                             shift ? load_first(shift + i, count) : splat(0)),
                  out + i, count);
    });
  }
}
