// Rounds activations to int8, in steps of each block's largest magnitude over 127.

constexpr size_t block_vectors = block_length / lanes;

// Magnitudes are compared as integers, so that a NaN becomes the scale and reaches the results.
HWY_INLINE IntVector largest_magnitudes(const float* block) {
  IntVector largest = hn::Zero(ints);
  unrolled<block_vectors>([&](size_t v) TENON_INLINED {
    largest = hn::Max(largest, hn::BitCast(ints, hn::Abs(hn::LoadU(floats, block + v * lanes))));
  });
  return largest;
}

// Stores the codes of half a block, and returns lanes that add up to their sum.
HWY_INLINE IntVector round_half(const float* in, Vector factor, int8_t* codes) {
  constexpr hn::Rebind<int8_t, Ints> bytes;
  IntVector sums = hn::Zero(ints);
  unrolled<block_vectors / 2>([&](size_t v) TENON_INLINED {
    const Vector scaled = hn::Mul(hn::LoadU(floats, in + v * lanes), factor);
    const IntVector rounded = hn::NearestInt(hn::IfThenZeroElse(hn::IsNaN(scaled), scaled));
    hn::StoreU(hn::DemoteTo(bytes, rounded), bytes, codes + v * lanes);
    sums = hn::Add(sums, rounded);
  });
  return sums;
}

// Takes a block for each lane at a time. Lanes past the end repeat the last block.
template <bool HasSignedWeights>
void round_blocks(const ActivationRounding& job) {
  const int32_t zero =
      job.weights.zero_point - (HasSignedWeights && job.weights.bits == 8 ? 128 : 0);
  size_t row = job.begin / job.row_blocks;
  size_t column = job.begin % job.row_blocks;
  const auto start_of = [&job](size_t index) {
    return job.out + index / job.tile_rows * job.tile_rows * job.row_blocks + index % job.tile_rows;
  };
  ActivationBlock* row_start = start_of(row);
  for (size_t first = job.begin; first < job.end; first += lanes) {
    const size_t count = std::min(lanes, job.end - first);
    const float* in = job.in + first * block_length;
    const Vector largest = hn::BitCast(
        floats, fold_each(
                    [&](size_t i) TENON_INLINED {
                      return largest_magnitudes(in + std::min(i, count - 1) * block_length);
                    },
                    [](IntVector a, IntVector b) TENON_INLINED { return hn::Max(a, b); }));
    float factors[lanes];
    float scales[lanes];
    // The factor of a smaller block would overflow.
    hn::StoreU(hn::Div(splat(127), at_least(splat(1e-36F), largest)), floats, factors);
    hn::StoreU(hn::Mul(at_least(splat(1e-36F), largest), splat(1.F / 127)), floats, scales);

    ActivationBlock* blocks[lanes];
    IntVector partial[2][lanes];
    for (size_t i = 0; i < lanes; ++i) {
      partial[0][i] = partial[1][i] = hn::Zero(ints);
      if (i >= count) continue;
      blocks[i] = row_start + column * job.tile_rows;
      unrolled<2>([&](size_t half) TENON_INLINED {
        const size_t offset = half * block_length / 2;
        partial[half][i] = round_half(in + i * block_length + offset, splat(factors[i]),
                                      blocks[i]->codes + offset);
      });
      if (++column < job.row_blocks) continue;
      column = 0;
      row_start = start_of(++row);
    }
    int32_t sums[2][lanes];
    for (size_t half = 0; half < 2; ++half)
      hn::StoreU(fold_each([&](size_t i) TENON_INLINED { return partial[half][i]; }, Adding()),
                 ints, sums[half]);
    for (size_t i = 0; i < count; ++i) {
      const int32_t sum = sums[0][i] + sums[1][i];
      blocks[i]->scale = scales[i];
      blocks[i]->sum = scales[i] * static_cast<float>(sum);
      blocks[i]->starts[0] = -zero * (job.weights.has_two_scales() ? sums[0][i] : sum);
      blocks[i]->starts[1] = -zero * sums[1][i];
    }
  }
}
