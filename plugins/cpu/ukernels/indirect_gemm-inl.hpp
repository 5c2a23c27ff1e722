// The indirect GEMM microkernel. The outer loop is over tiles of rows and the inner one over
// panels, so that the activations, the larger operand in a batch, are accessed sequentially.

// Stores a tile whose last vector is partial.
HWY_NOINLINE void store_indirect_edge(const IndirectBlock& block, const float* sums, size_t row,
                                      size_t rows, size_t column) {
  for (size_t r = 0; r < rows; ++r) {
    for_each_vector(block.columns - column, [&](size_t i, size_t count) TENON_INLINED {
      Vector sum = hn::LoadU(floats, sums + r * panel_width + i);
      const size_t at = block.out_offsets[row + r] + column + i;
      store_results<1>(block.results, &sum, [&](size_t /*i*/) TENON_INLINED { return at; }, count);
    });
  }
}

// A depthwise tile with two vectors does not mask its loads, so both vectors must be full.
template <bool IsDepthwise, size_t Rows, size_t Vectors>
HWY_INLINE void indirect_tile(const IndirectBlock& block, const float* const* starts, size_t row,
                              size_t column) {
  const float* panel =
      block.panels + column / panel_width * block.panel_size + column % panel_width;
  const size_t left = block.columns - column;
  Vector sums[Rows * Vectors];
  unrolled<Rows * Vectors>(
      [&](size_t i) TENON_INLINED { sums[i] = hn::Load(floats, panel + i % Vectors * lanes); });

  const auto add = [&](size_t k, const float* weights) TENON_INLINED {
    const auto item = [&](size_t r, size_t v) TENON_INLINED {
      return IsDepthwise ? load_first(starts[r] + k + v * lanes, Vectors == 1 ? left : lanes)
                         : splat(starts[r][k]);
    };
    add_term<Rows, Vectors>(
        sums, item, [&](size_t v) TENON_INLINED { return hn::Load(floats, weights + v * lanes); });
  };
  if (IsDepthwise || block.run_length == 1) {
    for (size_t run = 0; run < block.run_count; ++run)
      add(block.run_offsets[run] + (IsDepthwise ? column : 0), panel + block.run_weights[run]);
  } else {
    for (size_t run = 0; run < block.run_count; ++run) {
      const float* weights = panel + block.run_weights[run];
      const size_t end = block.run_offsets[run] + block.run_length;
      for (size_t k = block.run_offsets[run]; k != end; ++k, weights += panel_width)
        add(k, weights);
    }
  }

  if (HWY_UNLIKELY(left < Vectors * lanes)) {
    float staged[Rows * panel_width];
    unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
      hn::StoreU(sums[i], floats, staged + i / Vectors * panel_width + i % Vectors * lanes);
    });
    store_indirect_edge(block, staged, row, Rows, column);
    return;
  }
  size_t row_starts[Rows];
  unrolled<Rows>([&](size_t r)
                     TENON_INLINED { row_starts[r] = block.out_offsets[row + r] + column; });
  const auto offset = [&](size_t i)
                          TENON_INLINED { return row_starts[i / Vectors] + i % Vectors * lanes; };
  store_results<Rows * Vectors>(block.results, sums, offset, lanes);
}

template <bool IsDepthwise, size_t Rows>
HWY_NOINLINE void indirect_rows(const IndirectBlock& block, size_t row) {
  const float* starts[Rows];
  unrolled<Rows>([&](size_t r) TENON_INLINED { starts[r] = block.a + block.row_offsets[row + r]; });
  constexpr size_t least_for_two = IsDepthwise ? panel_width : lanes + 1;
  size_t column = 0;
  for (; column + least_for_two <= block.columns; column += panel_width)
    indirect_tile<IsDepthwise, Rows, 2>(block, starts, row, column);
  for (; column < block.columns; column += lanes)
    indirect_tile<IsDepthwise, Rows, 1>(block, starts, row, column);
}

template <bool IsDepthwise, size_t... Rows>
constexpr auto indirect_heights(std::index_sequence<Rows...> /*rows*/) {
  return std::array{indirect_rows<IsDepthwise, Rows + 1>...};
}

template <bool IsDepthwise>
void indirect_gemm(const IndirectBlock& block) {
  static constexpr auto of_height =
      indirect_heights<IsDepthwise>(std::make_index_sequence<gemm_tile_rows>());
  for_each_tile(block.rows, gemm_tile_rows,
                [&](size_t row, size_t rows) TENON_INLINED { of_height[rows - 1](block, row); });
}
