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
  constexpr hn::RebindToUnsigned<Ints> words;
  constexpr hn::Rebind<uint8_t, Ints> bytes;
  const Vector rounder = splat(0x1.8p23F);  // Adding it leaves the nearest integer in the low bits.
  IntVector sums = hn::Zero(ints);
  unrolled<block_vectors / 2>([&](size_t v) TENON_INLINED {
    const Vector shifted = hn::MulAdd(hn::LoadU(floats, in + v * lanes), factor, rounder);
    hn::StoreU(hn::TruncateTo(bytes, hn::BitCast(words, shifted)), bytes,
               reinterpret_cast<uint8_t*>(codes) + v * lanes);
    sums = hn::Add(sums, hn::Sub(hn::BitCast(ints, shifted), hn::BitCast(ints, rounder)));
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
    const Vector range = at_least(splat(1e-36F), largest);  // Or the factor could overflow.
    float factors[lanes];
    hn::StoreU(hn::Div(splat(127), range), floats, factors);

    ActivationBlock* blocks[lanes];
    IntVector partial[2][lanes];
    for (size_t i = 0; i < lanes; ++i) {
      const size_t source = std::min(i, count - 1);
      blocks[i] = i < count ? row_start + column * job.tile_rows : blocks[source];
      unrolled<2>([&](size_t half) TENON_INLINED {
        const size_t offset = half * block_length / 2;
        partial[half][i] = round_half(in + source * block_length + offset, splat(factors[i]),
                                      blocks[i]->codes + offset);
      });
      if (++column < job.row_blocks) continue;
      column = 0;
      if (first + i + 1 < job.end) row_start = start_of(++row);
    }
    const IntVector early =
        fold_each([&](size_t i) TENON_INLINED { return partial[0][i]; }, Adding());
    const IntVector late =
        fold_each([&](size_t i) TENON_INLINED { return partial[1][i]; }, Adding());
    const IntVector whole = hn::Add(early, late);
    const Vector scale = hn::Mul(range, splat(1.F / 127));
    const auto start = [zero](IntVector sum) TENON_INLINED {
      return hn::BitCast(floats, hn::Mul(sum, splat_int(-zero)));
    };
    float fields[lanes][4];
    hn::StoreInterleaved4(scale, hn::Mul(scale, hn::ConvertTo(floats, whole)),
                          start(job.weights.has_two_scales() ? early : whole), start(late), floats,
                          fields[0]);
    for (size_t i = 0; i < count; ++i)
      copy_unaligned(reinterpret_cast<std::byte*>(blocks[i]) + offsetof(ActivationBlock, scale),
                     fields[i], sizeof fields[i]);
  }
}
