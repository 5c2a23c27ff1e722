// The integer matrix product. Its left operand is widened once, and its weights as they are read.

// Widens runs of at least Width elements. The last vector of a run steps back to end with it.
template <class T, size_t Width>
HWY_INLINE void widen_runs(const RowRuns& from, int32_t zero, int16_t* out) {
  if constexpr (Width > 1) {
    if (from.run_length < Width) {
      widen_runs<T, Width == 4 ? 1 : Width / 2>(from, zero, out);
      return;
    }
  }
  const hn::CappedTag<int16_t, Width> wide;
  const auto zeros = hn::Set(wide, static_cast<int16_t>(zero));
  const auto widen = [&](const T* in, int16_t* to) TENON_INLINED {
    const auto stored = hn::LoadU(hn::Rebind<T, decltype(wide)>(), in);
    if constexpr (sizeof(T) == 1) {
      hn::StoreU(hn::Sub(hn::PromoteTo(wide, stored), zeros), wide, to);
    } else {
      hn::StoreU(hn::Sub(hn::BitCast(wide, stored), zeros), wide, to);
    }
  };
  const RowRuns rows = from;
  for (size_t row = 0; row < rows.rows; ++row) {
    const T* start = static_cast<const T*>(rows.data) + rows.row_offsets[row];
    for (size_t run = 0; run < rows.run_count; ++run, out += rows.run_length) {
      const T* in = start + rows.run_offsets[run];
      for (size_t i = 0; i + Width < rows.run_length; i += Width) widen(in + i, out + i);
      widen(in + rows.run_length - Width, out + rows.run_length - Width);
    }
    if (rows.run_count * rows.run_length % 2 != 0) *out++ = 0;
  }
}

template <class T>
void widen_rows(const RowRuns& rows, int32_t zero, int16_t* out) {
  if (rows.run_length > 0) widen_runs<T, hn::MaxLanes(hn::ScalableTag<int16_t>())>(rows, zero, out);
}

// Rows x Vectors sums stay in registers while the whole depth streams past.
template <size_t Rows, size_t Vectors, bool HasZeros>
HWY_NOINLINE void multiply_tile(const int16_t* a, size_t pairs, const IntegerPanel& panel,
                                int32_t* out) {
  IntVector sums[Rows * Vectors];
  unrolled<Rows * Vectors>(
      [&](size_t i) TENON_INLINED { sums[i] = load_ints(panel.bias + i % Vectors * lanes); });
  const int8_t* weights = panel.weights;
  const size_t stride = 2 * pairs;
  for (const int16_t* end = a + stride; a != end; a += 2, weights += 2 * panel_width) {
    Pairs b[Vectors];
    unrolled<Vectors>(
        [&](size_t v) TENON_INLINED { b[v] = load_weights<HasZeros>(weights, panel.zeros, v); });
    unrolled<Rows>([&](size_t r) TENON_INLINED {
      const Pairs pair = splat_pair(a + r * stride);
      unrolled<Vectors>([&](size_t v) TENON_INLINED {
        sums[r * Vectors + v] = hn::Add(sums[r * Vectors + v], dot(pair, b[v]));
      });
    });
  }
  unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
    hn::StoreU(sums[i], ints, out + i / Vectors * panel_width + i % Vectors * lanes);
  });
}

template <size_t Vectors, bool HasZeros, size_t... Rows>
constexpr auto multiply_tiles(std::index_sequence<Rows...> /*rows*/) {
  return std::array{multiply_tile<Rows + 1, Vectors, HasZeros>...};
}

void multiply(const int16_t* a, size_t rows, size_t pairs, const IntegerPanel& panel,
              size_t columns, int32_t* sums) {
  constexpr std::make_index_sequence<gemm_tile_rows> heights;
  static constexpr auto narrow = multiply_tiles<1, false>(heights);
  static constexpr auto wide = multiply_tiles<2, false>(heights);
  static constexpr auto with_zeros = multiply_tiles<2, true>(heights);
  const auto& tile_of = panel.zeros ? with_zeros : columns > lanes ? wide : narrow;
  for (size_t row = 0; row < rows; row += gemm_tile_rows)
    tile_of[std::min(gemm_tile_rows, rows - row) - 1](a + row * 2 * pairs, pairs, panel,
                                                      sums + row * panel_width);
}
