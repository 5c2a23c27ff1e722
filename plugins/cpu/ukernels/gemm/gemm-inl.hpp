// The float GEMM microkernel. Convolutions use it too, as an implicit GEMM.

// A trailing half panel is computed together with the panel before it, in tiles of 4 rows by 3
// vectors. On its own it would be limited by loads rather than by multiplications.
constexpr size_t widest_tile = 3 * lanes;
constexpr size_t widest_tile_rows = 4;

// Stores a tile whose last vector is partial. It is not inlined, so that full tiles stay fast.
HWY_NOINLINE void store_edge(const GemmBlock& block, const float* sums, size_t row, size_t rows,
                             size_t column) {
  for (size_t r = 0; r < rows; ++r) {
    for_each_vector(block.columns - column, [&](size_t i, size_t count) TENON_INLINED {
      const size_t at = (row + r) * block.out_stride + column + i;
      Vector sum = hn::LoadU(floats, sums + r * widest_tile + i);
      if (block.residual) sum = hn::Add(sum, load_first(block.residual + at, count));
      store_first(clamped(sum, block.clamp.low, block.clamp.high), block.out + at, count);
    });
  }
}

// Computes one tile, with its Rows x Vectors accumulators in registers. It also prefetches part of
// the next panel, starting at `ahead`, to hide the memory latency.
template <size_t Rows, size_t Vectors>
HWY_NOINLINE void gemm_tile(const GemmBlock& block, size_t row, size_t column, const float* panel,
                            const char* ahead, size_t ahead_step) {
  const size_t panel_size = (block.run_count * block.run_length + 1) * panel_width;
  const auto weights = [&](size_t v) TENON_INLINED {
    return hn::Load(floats, panel + v / 2 * panel_size + v % 2 * lanes);
  };
  Vector sums[Rows * Vectors];
  unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED { sums[i] = weights(i % Vectors); });

  const float* starts[Rows];
  unrolled<Rows>([&](size_t r) TENON_INLINED { starts[r] = block.a + block.row_offsets[row + r]; });
  for (size_t run = 0; run < block.run_count; ++run) {
    const size_t end = block.run_offsets[run] + block.run_length;
    for (size_t k = block.run_offsets[run]; k != end; ++k) {
      panel += panel_width;
      __builtin_prefetch(ahead, 0, 2);
      ahead += ahead_step;
      add_term<Rows, Vectors>(
          sums, [&](size_t r, size_t /*v*/) TENON_INLINED { return splat(starts[r][k]); }, weights);
    }
  }

  if (HWY_UNLIKELY(block.columns - column < Vectors * lanes)) {
    float staged[Rows * widest_tile];
    unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
      hn::StoreU(sums[i], floats, staged + i / Vectors * widest_tile + i % Vectors * lanes);
    });
    store_edge(block, staged, row, Rows, column);
    return;
  }
  const size_t stride = block.out_stride;
  const auto offset = [&](size_t i)
                          TENON_INLINED { return i / Vectors * stride + i % Vectors * lanes; };
  if (block.residual) {
    const float* residual = block.residual + row * stride + column;
    unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
      sums[i] = hn::Add(sums[i], hn::LoadU(floats, residual + offset(i)));
    });
  }
  const Vector low = splat(block.clamp.low);
  const Vector high = splat(block.clamp.high);
  float* out = block.out + row * stride + column;
  unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
    hn::StoreU(clamped(sums[i], low, high), floats, out + offset(i));
  });
}

// GEMV on packed weights. With one row, a single panel has too few accumulators to keep the FMA
// units busy, so this processes several panels at once. It sums in the same order as gemm_tile.
HWY_NOINLINE void gemm_row(const GemmBlock& block, size_t column, const float* panel,
                           size_t panel_size) {
  constexpr size_t count = 2 * panels_for_one_row;
  const auto weights = [&](size_t i) TENON_INLINED {
    return hn::Load(floats, panel + i / 2 * panel_size + i % 2 * lanes);
  };
  Vector sums[count];
  unrolled<count>([&](size_t i) TENON_INLINED { sums[i] = weights(i); });
  for (size_t run = 0; run < block.run_count; ++run) {
    const float* a = block.a + block.row_offsets[0] + block.run_offsets[run];
    for (size_t k = 0; k < block.run_length; ++k) {
      panel += panel_width;
      const Vector item = splat(a[k]);
      unrolled<count>([&](size_t i)
                          TENON_INLINED { sums[i] = hn::MulAdd(item, weights(i), sums[i]); });
    }
  }
  unrolled<count>([&](size_t i) TENON_INLINED {
    const size_t at = column + i * lanes;
    if (block.residual) sums[i] = hn::Add(sums[i], hn::LoadU(floats, block.residual + at));
    hn::StoreU(clamped(sums[i], block.clamp.low, block.clamp.high), floats, block.out + at);
  });
}

template <size_t Vectors, size_t... Rows>
constexpr auto gemm_tiles(std::index_sequence<Rows...> /*rows*/) {
  return std::array{gemm_tile<Rows + 1, Vectors>...};
}

// Splits the rows evenly among the tiles: a last tile of one or two rows would be inefficient.
template <size_t Vectors, size_t MostRows>
HWY_INLINE void gemm_columns(const GemmBlock& block, size_t column, size_t end) {
  static constexpr auto of_height = gemm_tiles<Vectors>(std::make_index_sequence<MostRows>());
  const size_t tiles = (block.rows + MostRows - 1) / MostRows;
  const size_t height = block.rows / tiles;
  const size_t taller_tiles = block.rows % tiles;
  const size_t depth = block.run_count * block.run_length;
  const size_t panel_size = (depth + 1) * panel_width;
  const size_t ahead_step = (panel_width * sizeof(float) + tiles - 1) / tiles;
  for (; column < end; column += Vectors * lanes) {
    const float* panel = block.panels + column / panel_width * panel_size;
    const auto* ahead = reinterpret_cast<const char*>(panel + panel_size);
    for (size_t tile = 0, row = 0; tile < tiles; ++tile) {
      const size_t rows = height + (tile < taller_tiles ? 1 : 0);
      of_height[rows - 1](block, row, column, panel, ahead + tile * depth * ahead_step, ahead_step);
      row += rows;
    }
  }
}

void gemm(const GemmBlock& block) {
  const size_t panel_size = (block.run_count * block.run_length + 1) * panel_width;
  size_t column = 0;
  for (; block.rows == 1 && block.columns - column >= panels_for_one_row * panel_width;
       column += panels_for_one_row * panel_width)
    gemm_row(block, column, block.panels + column / panel_width * panel_size, panel_size);
  const size_t vectors = (block.columns - column + lanes - 1) / lanes;
  if (vectors == 1) {
    gemm_columns<1, gemm_tile_rows>(block, column, block.columns);
  } else if (vectors % 2 == 0) {
    gemm_columns<2, gemm_tile_rows>(block, column, block.columns);
  } else {
    const size_t last = column + (vectors - 3) * lanes;
    gemm_columns<2, gemm_tile_rows>(block, column, last);
    gemm_columns<3, widest_tile_rows>(block, last, block.columns);
  }
}
