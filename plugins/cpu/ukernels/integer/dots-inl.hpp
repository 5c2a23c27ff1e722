// The dot-product instructions. Each is a struct with:
// - `terms`: how many terms a word holds.
// - `spare`: how many registers a GEMM tile needs besides its accumulators and weights.
// - `add(sums, inputs, weights)`.
//
// The extensions are written in assembly, because this file is compiled without them.

constexpr bool has_signed_dots = HWY_ARCH_ARM_A64;

// Two int16 in each word. It is the one that every instruction set has.
struct PairDot {
  static constexpr size_t terms = 2;
  static constexpr size_t spare = 2;

  static HWY_INLINE IntVector add(IntVector sums, IntVector a, IntVector b) {
#if HWY_TARGET == HWY_SCALAR
    const auto first = [](IntVector pairs) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pairs)); };
    return hn::Add(sums, hn::Add(hn::Mul(first(a), first(b)),
                                 hn::Mul(hn::ShiftRight<16>(a), hn::ShiftRight<16>(b))));
#else
    constexpr hn::Repartition<int16_t, Ints> shorts;
    IntVector rest = hn::Zero(ints);
    const IntVector some = hn::ReorderWidenMulAccumulate(
        ints, hn::BitCast(shorts, a), hn::BitCast(shorts, b), hn::Zero(ints), rest);
    return hn::Add(sums, hn::RearrangeToOddPlusEven(some, rest));
#endif
  }
};

// Packs the low 16 bits of each lane of `first` and `second`.
HWY_INLINE IntVector pairs_of(IntVector first, IntVector second) {
  return hn::Or(hn::And(first, splat_int(0xFFFF)), hn::ShiftLeft<16>(second));
}

// Loads one word of int8 weights for each lane. Pairs are widened, and have `zeros` subtracted.
template <size_t Terms, bool HasZeros>
HWY_INLINE IntVector load_weights(const int8_t* weights, [[maybe_unused]] const int32_t* zeros) {
  if constexpr (Terms == 4) {
    return hn::LoadU(ints, reinterpret_cast<const int32_t*>(weights));
  } else {
#if HWY_TARGET == HWY_SCALAR
    const int zero = HasZeros ? static_cast<int16_t>(*zeros) : 0;
    return pairs_of(splat_int(weights[0] - zero), splat_int(weights[1] - zero));
#else
    constexpr hn::Repartition<int16_t, Ints> shorts;
    auto wide = hn::PromoteTo(shorts, hn::LoadU(hn::Rebind<int8_t, decltype(shorts)>(), weights));
    if constexpr (HasZeros) wide = hn::Sub(wide, hn::BitCast(shorts, hn::LoadU(ints, zeros)));
    return hn::BitCast(ints, wide);
#endif
  }
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

// Unsigned by signed bytes. It adds pairs of products in 16 bits, and so needs weights of 7 bits.
struct SevenBitDot {
  static constexpr size_t terms = 4;
  static constexpr size_t spare = 4;

  static HWY_INLINE IntVector add(IntVector sums, IntVector a, IntVector b) {
#if HWY_TARGET == HWY_AVX3
    return PairDot::add(sums, {_mm512_maddubs_epi16(a.raw, b.raw)}, splat_int(0x10001));
#else
    return PairDot::add(sums, {_mm256_maddubs_epi16(a.raw, b.raw)}, splat_int(0x10001));
#endif
  }
};

template <size_t Terms>
struct VnniDot {
  static constexpr size_t terms = Terms;
  static constexpr size_t spare = 1;

  static HWY_INLINE IntVector add(IntVector sums, IntVector a, IntVector b) {
#if HWY_TARGET == HWY_AVX3
    if constexpr (Terms == 4) asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
    if constexpr (Terms == 2) asm("vpdpwssd %2, %1, %0" : "+v"(sums.raw) : "v"(a.raw), "v"(b.raw));
#else
    if constexpr (Terms == 4)
      asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums.raw) : "x"(a.raw), "x"(b.raw));
    if constexpr (Terms == 2)
      asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums.raw) : "x"(a.raw), "x"(b.raw));
#endif
    return sums;
  }
};

#elif HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON

// Assemblers accept these instructions only after a change of architecture for the whole file. So
// they are given as machine code, with a symbol for the number of each register.
template <uint32_t Opcode>
HWY_INLINE void accumulate(int32x4_t& sums, int32x4_t a, int32x4_t b) {
  asm(".ifndef .Ltenon_v0\n"
      ".irp "
      "n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      ".set .Ltenon_v\\n, \\n\n"
      ".endr\n"
      ".endif\n"
      ".inst %c3 | .Ltenon_%0 | (.Ltenon_%1 << 5) | (.Ltenon_%2 << 16)"
      : "+w"(sums)
      : "w"(a), "w"(b), "i"(Opcode));
}
constexpr uint32_t sdot = 0x4E809400;
constexpr uint32_t smmla = 0x4E80A400;

// Signed bytes, with the dotprod extension.
struct ArmDot {
  static constexpr size_t terms = 4;
  static constexpr size_t spare = 1;

  static HWY_INLINE IntVector add(IntVector sums, IntVector a, IntVector b) {
    accumulate<sdot>(sums.raw, a.raw, b.raw);
    return sums;
  }
};

// The i8mm extension, which multiplies two rows by two columns, of two words each.
struct ArmMatrixDot : ArmDot {
  // Adds the products of two words of each row to a tile. In the tile, sums[r][v] holds the
  // first two columns of rows r and r + 1, for an even r, and sums[r + 1][v] holds the other two.
  template <size_t Rows, size_t Vectors>
  static HWY_INLINE void add_matrices(IntVector* sums, const int32_t* a, size_t stride,
                                      const IntVector* first, const IntVector* second) {
    unrolled<Rows / 2>([&](size_t pair) TENON_INLINED {
      const int32x4_t rows =
          vcombine_s32(vld1_s32(a + 2 * pair * stride), vld1_s32(a + (2 * pair + 1) * stride));
      unrolled<2 * Vectors>([&](size_t i) TENON_INLINED {
        const size_t v = i % Vectors;
        const int32x4_t columns = i < Vectors ? vzip1q_s32(first[v].raw, second[v].raw)
                                              : vzip2q_s32(first[v].raw, second[v].raw);
        accumulate<smmla>(sums[2 * pair * Vectors + i].raw, rows, columns);
      });
    });
  }

  // Converts a tile to or from that arrangement.
  template <size_t Rows, size_t Vectors>
  static HWY_INLINE void rearrange(IntVector* sums) {
    unrolled<Rows / 2 * Vectors>([&](size_t i) TENON_INLINED {
      IntVector& upper = sums[i / Vectors * 2 * Vectors + i % Vectors];
      IntVector& lower = (&upper)[Vectors];
      const IntVector left = hn::ConcatLowerLower(ints, lower, upper);
      lower = hn::ConcatUpperUpper(ints, lower, upper);
      upper = left;
    });
  }
};

#endif

template <class Dot>
concept MultipliesMatrices = requires { Dot::template rearrange<2, 1>(nullptr); };
