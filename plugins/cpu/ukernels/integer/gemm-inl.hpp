// The int16 GEMM. The activations are widened once beforehand, and the weights as they are loaded.

// im2col: makes each row contiguous by calling `copy(tag, from, to)` on vectors of at most `Width`
// elements, which may overlap. Rows are padded with zeros to a multiple of `Unit`.
template <size_t Width, size_t Unit, class In, class Out, class Copy>
HWY_INLINE void gather_runs(const RowRuns& from, Out* out, const Copy& copy) {
  if constexpr (Width > 1) {
    if (from.run_length < Width) {
      gather_runs<Width == 4 ? 1 : Width / 2, Unit, In>(from, out, copy);
      return;
    }
  }
  const hn::CappedTag<Out, Width> tag;
  const RowRuns rows = from;
  const size_t padding = (Unit - rows.run_count * rows.run_length % Unit) % Unit;
  for (size_t row = 0; row < rows.rows; ++row) {
    const In* start = static_cast<const In*>(rows.data) + rows.row_offsets[row];
    for (size_t run = 0; run < rows.run_count; ++run, out += rows.run_length) {
      const In* in = start + rows.run_offsets[run];
      for (size_t i = 0; i + Width < rows.run_length; i += Width) copy(tag, in + i, out + i);
      copy(tag, in + rows.run_length - Width, out + rows.run_length - Width);
    }
    unrolled<Unit - 1>([&](size_t i) TENON_INLINED {
      if (i < padding) *out++ = 0;
    });
  }
}

template <class T>
void widen_rows(const RowRuns& rows, int32_t zero, int16_t* out) {
  const auto widen = [zero](auto wide, const T* in, int16_t* to) TENON_INLINED {
    const auto zeros = hn::Set(wide, static_cast<int16_t>(zero));
    const auto stored = hn::LoadU(hn::Rebind<T, decltype(wide)>(), in);
    if constexpr (sizeof(T) == 1) {
      hn::StoreU(hn::Sub(hn::PromoteTo(wide, stored), zeros), wide, to);
    } else {
      hn::StoreU(hn::Sub(hn::BitCast(wide, stored), zeros), wide, to);
    }
  };
  if (rows.run_length > 0)
    gather_runs<hn::MaxLanes(hn::ScalableTag<int16_t>()), 2, T>(rows, out, widen);
}

void gather_bytes(const RowRuns& rows, uint8_t flip, uint8_t* out) {
  const auto copy = [flip](auto tag, const uint8_t* in, uint8_t* to) TENON_INLINED {
    hn::StoreU(hn::Xor(hn::LoadU(tag, in), hn::Set(tag, flip)), tag, to);
  };
  if (rows.run_length > 0)
    gather_runs<hn::MaxLanes(hn::ScalableTag<uint8_t>()), 4, uint8_t>(rows, out, copy);
}

// Computes one tile, with its Rows x Vectors accumulators in registers.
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
