// The GEMM on blocks of int8 activations and of 4- to 8-bit weights. Each lane is a column, and
// each step adds the products of four codes. A block's integer sums are then scaled into float
// totals.

// Each way to multiply has `add(sums, weights, activations)`, for weights of up to `widest` bits.
struct BytePairDot {
  static constexpr size_t widest = 8;

  static HWY_INLINE IntVector add(IntVector sums, IntVector weights, IntVector a) {
    const auto byte = [&](int index) TENON_INLINED {
      return hn::ShiftRight<24>(hn::ShiftLeftSame(a, 24 - 8 * index));
    };
    const IntVector alternate = splat_int(0x00FF00FF);
    sums = PairDot::add(sums, hn::And(weights, alternate), pairs_of(byte(0), byte(2)));
    return PairDot::add(sums, hn::And(hn::ShiftRight<8>(weights), alternate),
                        pairs_of(byte(1), byte(3)));
  }
};

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

struct VnniBlockDot : VnniDot<4> {
  static constexpr size_t widest = 8;
};

// A whole block of 4-bit products fits in the int16 sums of `vpmaddubsw`.
struct ShortBlockDot : SevenBitDot {
  static constexpr size_t widest = 7;

  static HWY_INLINE IntVector add_shorts(IntVector sums, IntVector weights, IntVector a) {
#if HWY_TARGET == HWY_AVX3
    sums.raw = _mm512_add_epi16(sums.raw, _mm512_maddubs_epi16(weights.raw, a.raw));
#else
    sums.raw = _mm256_add_epi16(sums.raw, _mm256_maddubs_epi16(weights.raw, a.raw));
#endif
    asm("" : "+v"(sums.raw));  // Or the compiler reorders the sums, and runs out of registers.
    return sums;
  }
};

#elif HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON

struct ArmBlockDot : ArmDot {
  static constexpr size_t widest = 8;
  static constexpr bool is_signed = true;
};

#endif

template <class Dot>
concept TakesSignedWeights = requires { Dot::is_signed; };
template <class Dot>
concept AddsShorts = requires { &Dot::add_shorts; };

constexpr size_t block_tile_rows = vector_registers / 4;
constexpr size_t block_quads = block_length / 4;

HWY_INLINE IntVector shifted_left(IntVector word, int bits) {
  return bits >= 0 ? hn::ShiftLeftSame(word, bits) : hn::ShiftRightSame(word, -bits);
}

HWY_INLINE IntVector nibbles_of(IntVector word, size_t which) {
  return hn::And(which == 0 ? word : hn::ShiftRight<4>(word), splat_int(0x0F0F0F0F));
}

// Codes 4 * quad to 4 * quad + 3 of each column of vector `v`.
template <size_t Bits>
HWY_INLINE IntVector weight_quad(const uint8_t* codes, size_t quad, size_t v) {
  const auto word = [&](size_t index) TENON_INLINED {
    return load_ints(reinterpret_cast<const int32_t*>(codes) + index * panel_width + v * lanes);
  };
  if constexpr (Bits == 8) return word(quad);
  const IntVector low = nibbles_of(word(quad % 4), quad / 4);
  if constexpr (Bits == 4) return low;
  constexpr size_t high_bits = Bits == 5 ? 1 : 2;
  const size_t position = quad * high_bits;
  const IntVector high = shifted_left(word(4 + position / 8), 4 - static_cast<int>(position % 8));
  return hn::OrAnd(low, high, splat_int(Bits == 5 ? 0x10101010 : 0x30303030));
}

// Walks along a panel, and reads each block's factors.
class BlockReader {
 public:
  HWY_INLINE explicit BlockReader(const BlockProduct& job)
      : next_(job.panel + panel_width * sizeof(float)),
        type_(job.layout.factors),
        has_second_(job.layout.factor_count() == 2) {}

  // Returns the block's codes.
  template <size_t Bits>
  HWY_INLINE const uint8_t* read(size_t block) {
    if (type_ == FactorType::int8 && block % super_block_blocks == 0) {
      shared_ = reinterpret_cast<const uint16_t*>(next_);
      next_ += 2 * panel_width * sizeof(uint16_t);
    }
    read_factors(0, first);
    if (has_second_) read_factors(1, second);
    return std::exchange(next_, next_ + Bits * panel_width * sizeof(int32_t));
  }

  Vector first[2];
  Vector second[2] = {splat(0), splat(0)};

 private:
  HWY_INLINE void read_factors(size_t index, Vector* factors) {
    const auto read_as = [&]<class T>(T, const auto& load) TENON_INLINED {
      const auto* row =
          reinterpret_cast<const T*>(std::exchange(next_, next_ + panel_width * sizeof(T)));
      unrolled<2>([&](size_t v) TENON_INLINED { factors[v] = load(row + v * lanes, v); });
    };
    if (type_ == FactorType::float16) {
      read_as(uint16_t(),
              [](const uint16_t* row, size_t) TENON_INLINED { return load_halves(row); });
    } else if (type_ == FactorType::float32) {
      read_as(float(),
              [](const float* row, size_t) TENON_INLINED { return hn::LoadU(floats, row); });
    } else {
      read_as(int8_t(), [&](const int8_t* row, size_t v) TENON_INLINED {
        return hn::Mul(hn::ConvertTo(floats, load_ints(row)),
                       load_halves(shared_ + index * panel_width + v * lanes));
      });
    }
  }

  const uint8_t* next_;
  const uint16_t* shared_ = nullptr;
  FactorType type_;
  bool has_second_;
};

// Adds `scales` times the products of `Quads` quads from `first` on, which have `Bits` bits.
template <class Dot, size_t Bits, size_t Rows, size_t Quads, class Weights, class Start>
HWY_INLINE void add_quads(const ActivationBlock* a, size_t first, const Weights& weights,
                          const Start& start, const Vector* scales, Vector* totals) {
  constexpr bool adds_shorts = AddsShorts<Dot> && Bits == 4;
  IntVector sums[Rows * 2];
  unrolled<Rows * 2>([&](size_t i) TENON_INLINED {
    sums[i] = adds_shorts ? hn::Zero(ints) : splat_int(start(a[i / 2]));
  });
  unrolled<Quads>([&](size_t step) TENON_INLINED {
    const IntVector b[2] = {weights(first + step, 0), weights(first + step, 1)};
    unrolled<Rows>([&](size_t r) TENON_INLINED {
      int32_t word = 0;
      copy_unaligned(&word, a[r].codes + 4 * (first + step), sizeof word);
      unrolled<2>([&](size_t v) TENON_INLINED {
        if constexpr (adds_shorts) {
          sums[r * 2 + v] = Dot::add_shorts(sums[r * 2 + v], b[v], splat_int(word));
        } else {
          sums[r * 2 + v] = Dot::add(sums[r * 2 + v], b[v], splat_int(word));
        }
      });
    });
  });
  unrolled<Rows * 2>([&](size_t i) TENON_INLINED {
    if constexpr (adds_shorts)
      sums[i] = PairDot::add(splat_int(start(a[i / 2])), sums[i], splat_int(0x10001));
    totals[i] = hn::MulAdd(hn::ConvertTo(floats, sums[i]),
                           hn::Mul(scales[i % 2], splat(a[i / 2].scale)), totals[i]);
  });
}

template <class Dot, size_t Bits, size_t Rows>
HWY_INLINE void add_block(const ActivationBlock* a, const uint8_t* codes,
                          const BlockReader& factors, Vector* totals) {
  const auto whole = [codes](size_t quad, size_t v) TENON_INLINED {
    const IntVector weights = weight_quad<Bits>(codes, quad, v);
    return TakesSignedWeights<Dot> && Bits == 8 ? hn::Xor(weights, splat_int(~0x7F7F7F7F))
                                                : weights;
  };
  const auto start = [](const ActivationBlock& block) TENON_INLINED { return block.starts[0]; };
  if constexpr (Bits == 6) {
    constexpr size_t half = block_quads / 2;
    const auto later = [](const ActivationBlock& block) TENON_INLINED { return block.starts[1]; };
    add_quads<Dot, Bits, Rows, half>(a, 0, whole, start, factors.first, totals);
    add_quads<Dot, Bits, Rows, half>(a, half, whole, later, factors.second, totals);
  } else if constexpr (Bits <= Dot::widest) {
    add_quads<Dot, Bits, Rows, block_quads>(a, 0, whole, start, factors.first, totals);
  } else {
    // One pass for each nibble. The zero point, which is 0 or 128, goes with the high one.
    const auto low = [&](size_t quad, size_t v)
                         TENON_INLINED { return nibbles_of(whole(quad, v), 0); };
    const auto high = [&](size_t quad, size_t v)
                          TENON_INLINED { return nibbles_of(whole(quad, v), 1); };
    const auto none = [](const ActivationBlock&) TENON_INLINED { return 0; };
    const auto part = [](const ActivationBlock& block)
                          TENON_INLINED { return block.starts[0] >> 4; };
    const Vector raised[2] = {hn::Mul(factors.first[0], splat(16)),
                              hn::Mul(factors.first[1], splat(16))};
    add_quads<Dot, 4, Rows, block_quads>(a, 0, low, none, factors.first, totals);
    add_quads<Dot, 4, Rows, block_quads>(a, 0, high, part, raised, totals);
  }
}

HWY_NOINLINE void store_block_totals(const BlockProduct& job, size_t row, size_t rows,
                                     const Vector* totals) {
  for (size_t r = 0; r < rows; ++r) {
    const size_t offset = (row + r) * job.out_stride;
    for (size_t v = 0; v * lanes < job.columns; ++v) {
      const size_t used = job.columns - v * lanes;
      Vector total = totals[r * 2 + v];
      if (job.residual) total = hn::Add(total, load_first(job.residual + offset + v * lanes, used));
      store_first(total, job.out + offset + v * lanes, used);
    }
  }
}

// For each block, it prefetches from `ahead`, and moves that on by `ahead_step` bytes.
template <class Dot, size_t Bits, size_t Rows>
HWY_NOINLINE void block_tile(const BlockProduct& job, size_t row, const uint8_t* ahead,
                             size_t ahead_step) {
  constexpr size_t lines = Rows == 1 ? ((Bits + 2) * 4 * panel_width + 63) / 64 : 2;
  const size_t blocks = job.row_blocks;
  const bool has_offsets = job.layout.has_offsets;
  const ActivationBlock* a =
      job.a + row / block_tile_rows * block_tile_rows * blocks + row % block_tile_rows;
  Vector totals[Rows * 2];
  unrolled<Rows * 2>([&](size_t i) TENON_INLINED {
    totals[i] = hn::LoadU(floats, reinterpret_cast<const float*>(job.panel) + i % 2 * lanes);
  });
  for (size_t i = 0; Rows > 1 && i < Rows * 2; ++i) {
    const size_t offset = (row + i / 2) * job.out_stride + i % 2 * lanes;
    __builtin_prefetch((job.residual ? job.residual : job.out) + offset);
  }
  BlockReader reader(job);
  for (size_t block = 0; block < blocks; ++block, a += block_tile_rows, ahead += ahead_step) {
    unrolled<lines>([&](size_t line)
                        TENON_INLINED { __builtin_prefetch(ahead + 64 * line, 0, 2); });
    const uint8_t* codes = reader.read<Bits>(block);
    add_block<Dot, Bits, Rows>(a, codes, reader, totals);
    if (has_offsets)
      unrolled<Rows * 2>([&](size_t i) TENON_INLINED {
        totals[i] = hn::MulAdd(reader.second[i % 2], splat(a[i / 2].sum), totals[i]);
      });
  }
  store_block_totals(job, row, Rows, totals);
}

// A few rows read the weights as fast as memory gives them. Whole tiles fetch the next panel.
template <class Dot, size_t Bits>
void block_tiles(const BlockProduct& job) {
  constexpr size_t prefetch_distance = 8192;
  const size_t block_bytes = job.panel_bytes / job.row_blocks;
  const size_t tiles = job.rows / block_tile_rows;
  const size_t step = tiles == 0 ? 0 : std::min<size_t>(128, block_bytes / tiles + 1);
  for (size_t tile = 0; tile < tiles; ++tile)
    block_tile<Dot, Bits, block_tile_rows>(
        job, tile * block_tile_rows, job.panel + job.panel_bytes + tile * step * job.row_blocks,
        step);
  for (size_t row = tiles * block_tile_rows; row < job.rows; ++row)
    block_tile<Dot, Bits, 1>(job, row, job.panel + prefetch_distance, block_bytes);
}

template <class Dot>
void multiply_blocks(const BlockProduct& job) {
  if (job.layout.bits == 4) block_tiles<Dot, 4>(job);
  if (job.layout.bits == 5) block_tiles<Dot, 5>(job);
  if (job.layout.bits == 6) block_tiles<Dot, 6>(job);
  if (job.layout.bits == 8) block_tiles<Dot, 8>(job);
}

template <class Dot>
constexpr BlockKernels block_kernels{block_tile_rows, round_blocks<TakesSignedWeights<Dot>>,
                                     multiply_blocks<Dot>};

const BlockKernels& choose_block_kernels([[maybe_unused]] bool may_use_dot_products) {
  [[maybe_unused]] const CpuFeatures has = may_use_dot_products ? cpu_features() : CpuFeatures();
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const bool has_vnni = HWY_TARGET == HWY_AVX3 ? has.avx512_vnni : has.avx_vnni;
  return has_vnni ? block_kernels<VnniBlockDot> : block_kernels<ShortBlockDot>;
#else
#if HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON
  if (has.dotprod) return block_kernels<ArmBlockDot>;
#endif
  return block_kernels<BytePairDot>;
#endif
}
