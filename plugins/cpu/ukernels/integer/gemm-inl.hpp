// The integer GEMM microkernel, for any of the instructions in dots-inl.hpp.

// Some vectors of columns.
struct IntegerStrip {
  const int32_t* a;
  size_t words;
  size_t row_words;
  const int8_t* weights;
  size_t weight_offsets[3];  // Of each vector. The first is 0.
  size_t weight_step;        // From one word to the next. Only one vector may have another.
  HWY_ALIGN int32_t starts[3 * lanes];
  HWY_ALIGN int32_t
      zeros[3 * lanes];     // The weights' zero points. For pairs, each is there twice, as int16.
  const int32_t* row_sums;  // Null unless the tile must subtract their products with `zeros`.
  int32_t* sums;
  size_t sums_stride;
  const int8_t* ahead;  // The weights that come next, which the tiles prefetch in turn.
  size_t ahead_step;
};

template <class Dot, bool HasZeros, size_t Rows, size_t Vectors>
HWY_INLINE void integer_tile(IntegerStrip& strip, size_t row) {
  IntVector sums[Rows * Vectors];
  unrolled<Rows * Vectors>(
      [&](size_t i) TENON_INLINED { sums[i] = load_ints(strip.starts + i % Vectors * lanes); });
  const size_t stride = strip.row_words;
  const int32_t* a = strip.a + row * stride;
  const int8_t* weights = strip.weights;
  const int8_t* ahead = strip.ahead;
  const auto next_weights = [&](IntVector* b) TENON_INLINED {
    unrolled<Vectors>([&](size_t v) TENON_INLINED {
      b[v] = load_weights<Dot::terms, HasZeros>(weights + (v == 0 ? 0 : strip.weight_offsets[v]),
                                                strip.zeros + v * lanes);
    });
    weights += Vectors == 1 ? strip.weight_step : Dot::terms * panel_width;
    if constexpr (Vectors > 1) {
      __builtin_prefetch(ahead, 0, 2);
      ahead += strip.ahead_step;
    }
  };
  IntVector b[2 * Vectors];
  if constexpr (MultipliesMatrices<Dot> && Rows % 2 == 0) {
    Dot::template rearrange<Rows, Vectors>(sums);
    for (const int32_t* end = a + strip.words; a != end; a += 2) {
      next_weights(b);
      next_weights(b + Vectors);
      Dot::template add_matrices<Rows, Vectors>(sums, a, stride, b, b + Vectors);
    }
    Dot::template rearrange<Rows, Vectors>(sums);
  } else {
    for (const int32_t* end = a + strip.words; a != end; ++a) {
      next_weights(b);
      unrolled<Rows>([&](size_t r) TENON_INLINED {
        int32_t word = 0;
        copy_unaligned(&word, a + r * stride, sizeof word);
        unrolled<Vectors>([&](size_t v) TENON_INLINED {
          sums[r * Vectors + v] = Dot::add(sums[r * Vectors + v], splat_int(word), b[v]);
        });
      });
    }
  }
  strip.ahead = ahead;
  const size_t sums_stride = strip.sums_stride;
  int32_t* out = strip.sums + row * sums_stride;
  const auto store = [&](const auto& change) TENON_INLINED {
    unrolled<Rows>([&](size_t r) TENON_INLINED {
      unrolled<Vectors>([&](size_t v) TENON_INLINED {
        hn::StoreU(change(sums[r * Vectors + v], r, v), ints, out + v * lanes);
      });
      out += sums_stride;
    });
  };
  if (const int32_t* row_sums = strip.row_sums; Dot::terms == 4 && row_sums) {
    store([&](IntVector sum, size_t r, size_t v) TENON_INLINED {
      return hn::Sub(sum, hn::Mul(load_ints(strip.zeros + v * lanes),
                                  load_ints(row_sums + (row + r) * lanes)));
    });
  } else {
    store([](IntVector sum, size_t /*r*/, size_t /*v*/) TENON_INLINED { return sum; });
  }
}

// There are three heights of tile. A last one may overlap those before it.
template <class Dot, bool HasZeros, size_t Vectors>
HWY_NOINLINE void integer_tiles(IntegerStrip& strip, size_t rows) {
  constexpr size_t tall = tile_rows(Vectors, Dot::spare);
  constexpr size_t half = (tall + 1) / 2;
  const size_t tiles = (rows + tall - 1) / tall;
  strip.ahead_step = ((Vectors + 1) / 2 * strip.weight_step + tiles - 1) / tiles;
  size_t row = 0;
  for (; rows >= tall && row + half < rows; row += tall)
    integer_tile<Dot, HasZeros, tall, Vectors>(strip, std::min(row, rows - tall));
  for (; rows >= half && row + 1 < rows; row += half)
    integer_tile<Dot, HasZeros, half, Vectors>(strip, std::min(row, rows - half));
  for (; row < rows; ++row) integer_tile<Dot, HasZeros, 1, Vectors>(strip, row);
}

template <class Dot, bool HasZeros>
void integer_strip(IntegerStrip& strip, size_t rows, size_t vectors) {
  if (vectors == 1) integer_tiles<Dot, HasZeros, 1>(strip, rows);
  if (vectors == 2) integer_tiles<Dot, HasZeros, 2>(strip, rows);
  if (vectors == 3) integer_tiles<Dot, HasZeros, 3>(strip, rows);
}

// Sums each row minus its zero point, as its product with a column of ones.
template <class Dot>
void sum_rows(const IntegerBlock& block) {
  int8_t ones[4 * lanes];
  std::ranges::fill(ones, 1);
  IntegerStrip strip{.a = static_cast<const int32_t*>(block.a),
                     .words = block.words,
                     .row_words = block.row_words,
                     .weights = ones,
                     .sums = block.row_sums,
                     .sums_stride = lanes};
  std::ranges::fill(strip.starts, -block.input_zero * static_cast<int32_t>(block.depth));
  integer_tiles<Dot, false, 1>(strip, block.rows);
}

// Pairs have both zero points subtracted before they are multiplied. Bytes cannot, so for them
//   sum (a - za)(w - zw) = sum aw - za sum w - zw sum (a - za).
template <class Dot>
void multiply(const IntegerBlock& block) {
  constexpr size_t header = panel_width * sizeof(int32_t);
  IntegerStrip strip;
  strip.a = static_cast<const int32_t*>(block.a);
  strip.words = block.words;
  strip.row_words = block.row_words;
  strip.weight_step = Dot::terms * panel_width;
  strip.row_sums = Dot::terms == 4 && block.weight_zeros ? block.row_sums : nullptr;
  strip.sums_stride = block.sums_stride;
  if constexpr (Dot::terms == 4) {
    if (strip.row_sums) sum_rows<Dot>(block);
  }
  const size_t total = (block.columns + lanes - 1) / lanes;
  for (size_t first = 0, vectors = 0; first < total; first += vectors) {
    vectors = next_strip(total - first);
    for (size_t v = 0; v < vectors; ++v) {
      const size_t column = (first + v) * lanes;
      const int8_t* panel = block.panels + column / panel_width * block.panel_size;
      const int8_t* weights = panel + header + column % panel_width * Dot::terms;
      if (v == 0) strip.weights = weights;
      strip.weight_offsets[v] = weights - strip.weights;
      const IntVector totals =
          load_ints(reinterpret_cast<const int32_t*>(panel) + column % panel_width);
      hn::StoreU(
          hn::Sub(load_ints(block.bias + column), hn::Mul(totals, splat_int(block.input_zero))),
          ints, strip.starts + v * lanes);
      if (!block.weight_zeros) continue;
      const IntVector zeros = load_ints(block.weight_zeros + column);
      hn::StoreU(Dot::terms == 4 ? zeros : pairs_of(zeros, zeros), ints, strip.zeros + v * lanes);
    }
    strip.sums = block.sums + first * lanes;
    strip.ahead = block.panels + (first + vectors + 1) / 2 * block.panel_size;
    if (Dot::terms == 2 && block.weight_zeros) {
      integer_strip<PairDot, true>(strip, block.rows, vectors);
    } else {
      integer_strip<Dot, false>(strip, block.rows, vectors);
    }
  }
}
