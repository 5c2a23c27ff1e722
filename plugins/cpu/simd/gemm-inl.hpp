// The matrix product, which convolutions use too.

constexpr size_t panel_width = 2 * lanes;

// Rows x Vectors sums stay in registers while the whole depth streams past. Meanwhile the tile
// prefetches its share of the next panel, which would otherwise arrive from memory too late.
template <size_t Rows, size_t Vectors>
HWY_NOINLINE void gemm_tile(const GemmBlock& block, size_t row, size_t column, const float* panel,
                            const char* ahead, size_t ahead_step) {
  Vector sums[Rows * Vectors];
  unrolled<Rows * Vectors>(
      [&](size_t i) TENON_INLINED { sums[i] = hn::Load(floats, panel + i % Vectors * lanes); });

  const float* starts[Rows];
  unrolled<Rows>([&](size_t r) TENON_INLINED { starts[r] = block.a + block.row_offsets[row + r]; });
  for (size_t run = 0; run < block.run_count; ++run) {
    const size_t end = block.run_offsets[run] + block.run_length;
    for (size_t k = block.run_offsets[run]; k != end; ++k) {
      panel += panel_width;
      __builtin_prefetch(ahead, 0, 2);
      ahead += ahead_step;
      Vector weights[Vectors];
      unrolled<Vectors>([&](size_t v)
                            TENON_INLINED { weights[v] = hn::Load(floats, panel + v * lanes); });
      unrolled<Rows>([&](size_t r) TENON_INLINED {
        const Vector a = splat(starts[r][k]);
        unrolled<Vectors>([&](size_t v) TENON_INLINED {
          sums[r * Vectors + v] = hn::MulAdd(a, weights[v], sums[r * Vectors + v]);
        });
      });
    }
  }

  const size_t stride = block.out_stride;
  float* out = block.out + row * stride + column;
  const float* residual = block.residual ? block.residual + row * stride + column : nullptr;
  const Vector low = splat(block.clamp.low);
  const Vector high = splat(block.clamp.high);
  const auto finish = [&](size_t last_count) TENON_INLINED {
    unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
      const size_t at = i / Vectors * stride + i % Vectors * lanes;
      const size_t count = i % Vectors == Vectors - 1 ? last_count : lanes;
      const Vector sum = residual ? hn::Add(sums[i], load_first(residual + at, count)) : sums[i];
      store_first(clamped(sum, low, high), out + at, count);
    });
  };
  const size_t last_count = block.columns - column - (Vectors - 1) * lanes;
  if (HWY_LIKELY(last_count >= lanes)) {
    finish(lanes);
  } else {
    finish(last_count);
  }
}

template <size_t Vectors, size_t... Rows>
constexpr auto gemm_tiles(std::index_sequence<Rows...> /*rows*/) {
  return std::array{gemm_tile<Rows + 1, Vectors>...};
}

void gemm(const GemmBlock& block) {
  static constexpr auto narrow = gemm_tiles<1>(std::make_index_sequence<gemm_tile_rows>());
  static constexpr auto wide = gemm_tiles<2>(std::make_index_sequence<gemm_tile_rows>());
  // Tiles of even height, since a last one of a row or two would leave the multipliers idle.
  const size_t tiles = (block.rows + gemm_tile_rows - 1) / gemm_tile_rows;
  const size_t height = block.rows / tiles;
  const size_t taller_tiles = block.rows % tiles;
  const size_t depth = block.run_count * block.run_length;
  const size_t ahead_step = (panel_width * sizeof(float) + tiles - 1) / tiles;

  const float* panel = block.panels;
  for (size_t column = 0; column < block.columns; column += panel_width) {
    const auto& tile_of = block.columns - column > lanes ? wide : narrow;
    const float* next_panel = panel + (depth + 1) * panel_width;
    const auto* ahead = reinterpret_cast<const char*>(next_panel);
    for (size_t tile = 0, row = 0; tile < tiles; ++tile) {
      const size_t rows = height + (tile < taller_tiles ? 1 : 0);
      tile_of[rows - 1](block, row, column, panel, ahead + tile * depth * ahead_step, ahead_step);
      row += rows;
    }
    panel = next_panel;
  }
}
