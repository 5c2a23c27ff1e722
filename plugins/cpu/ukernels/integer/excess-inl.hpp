// Exact products of bytes without VNNI, for any weights. SevenBitDot saturates only where a pair of
// inputs adds up to more than 256, which is rare after a Relu. The words that have such a pair are
// cut down to 128 in each byte, and what was cut off is multiplied apart.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

// Follows the gathered rows: the excess of each word, and a bit for each word that has any.
struct Excess {
  Excess(const void* rows, size_t count)
      : size((count + 63) / 64 * 64),
        words(const_cast<int32_t*>(static_cast<const int32_t*>(rows)) + size),
        flags(reinterpret_cast<uint8_t*>(words + size)) {}

  size_t size;
  int32_t* words;
  uint8_t* flags;
};

int32_t gather_and_cut(const RowRuns& rows, Storage input, int32_t zero, size_t unit, void* out) {
  constexpr hn::Repartition<uint8_t, Ints> bytes;
  constexpr hn::Repartition<uint16_t, Ints> pairs;
  const int32_t new_zero = gather_bytes(rows, input, zero, unit, out);
  const size_t count = rows.rows * ((rows.run_count * rows.run_length + 3) / 4);
  const Excess excess(out, count);
  auto* words = static_cast<int32_t*>(out);
  std::fill(words + count, words + excess.size, 0);
  for (size_t i = 0; i < excess.size; i += lanes) {
    const IntVector whole = load_ints(words + i);
    const auto halves = hn::BitCast(pairs, whole);
    const auto totals = hn::Add(hn::And(halves, hn::Set(pairs, 0xFF)), hn::ShiftRight<8>(halves));
    const auto is_over =
        hn::Ne(hn::BitCast(ints, hn::SaturatedSub(totals, hn::Set(pairs, 256))), hn::Zero(ints));
    hn::StoreMaskBits(ints, is_over, excess.flags + i / 8);
    if (hn::AllFalse(ints, is_over)) continue;
    const IntVector cut = hn::IfThenElseZero(
        is_over,
        hn::BitCast(ints, hn::SaturatedSub(hn::BitCast(bytes, whole), hn::Set(bytes, 128))));
    hn::StoreU(hn::Sub(whole, cut), ints, words + i);
    hn::StoreU(cut, ints, excess.words + i);
  }
  return new_zero;
}

HWY_INLINE void add_excess(const IntegerBlock& block, size_t row, size_t word, int32_t excess) {
  const IntVector inputs = splat_int(excess);
  const IntVector total = SevenBitDot::add(hn::Zero(ints), inputs, splat_int(0x01010101));
  const int8_t* weights = block.panels + (1 + word) * panel_width * sizeof(int32_t);
  int32_t* sums = block.sums + row * block.sums_stride;
  for (size_t column = 0; column < block.columns; column += lanes) {
    const int8_t* at = weights + column / panel_width * block.panel_size + column % panel_width * 4;
    IntVector sum =
        SevenBitDot::add(load_ints(sums + column), inputs, load_weights<4, false>(at, nullptr));
    if (block.weight_zeros)
      sum =
          hn::Sub(sum, hn::IfThenElseZero(hn::FirstN(ints, std::min(lanes, block.columns - column)),
                                          hn::Mul(total, load_ints(block.weight_zeros + column))));
    hn::StoreU(sum, ints, sums + column);
  }
}

void multiply_with_excess(const IntegerBlock& shared) {
  multiply<SevenBitDot>(shared);
  const IntegerBlock block = shared;  // A local copy, which the stores cannot alias.
  const Excess excess(block.a, block.rows * block.words);
  for (size_t first = 0; first < excess.size; first += 64) {
    uint64_t flags = 0;
    copy_unaligned(&flags, excess.flags + first / 8, sizeof flags);
    for (; flags != 0; flags &= flags - 1) {
      const size_t i = first + std::countr_zero(flags);
      add_excess(block, i / block.words, i % block.words, excess.words[i]);
    }
  }
}

#endif
