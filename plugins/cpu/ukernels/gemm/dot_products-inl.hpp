// The GEMM for a few columns. It vectorises along the depth, where gemm-inl.hpp would leave most
// lanes unused.

// Stores the sum of the lanes of each of `Count` vectors. Each vector holds the partial sums of
// `Held` results, and adding neighbouring lanes merges two vectors into one.
template <size_t Count, size_t Held = 1, class V>
HWY_INLINE void store_lane_sums(const V* sums, float* out) {
  if constexpr (Held == lanes) {
    unrolled<Count>([&](size_t i) TENON_INLINED { hn::StoreU(sums[i], floats, out + i * lanes); });
  } else {
    V merged[(Count + 1) / 2];
    unrolled<(Count + 1) / 2>([&](size_t i) TENON_INLINED {
      const V high = sums[std::min(2 * i + 1, Count - 1)];
      merged[i] =
          hn::Add(ConcatEven(floats, high, sums[2 * i]), ConcatOdd(floats, high, sums[2 * i]));
    });
    store_lane_sums<(Count + 1) / 2, 2 * Held>(merged, out);
  }
}

// Rows past the end of the block repeat its last one, and are not stored.
template <size_t Rows, size_t Columns>
HWY_INLINE void dot_tile(const GemmBlock& block, size_t row, size_t column) {
  const size_t length = block.run_length;
  const size_t stride = block.run_count * length + 1;
  const float* biases = block.panels + column * stride;
  const float* a[Rows];
  unrolled<Rows>([&](size_t r) TENON_INLINED {
    a[r] = block.a + block.row_offsets[std::min(row + r, block.rows - 1)];
  });
  Vector sums[Rows * Columns];
  unrolled<Rows * Columns>([&](size_t i) TENON_INLINED { sums[i] = splat(0); });
  for (size_t run = 0; run < block.run_count; ++run) {
    const float* weights = biases + 1 + run * length;
    const size_t start = block.run_offsets[run];
    for_each_vector(length, [&](size_t k, size_t count) TENON_INLINED {
      Vector columns[Columns];
      unrolled<Columns>([&](size_t c) TENON_INLINED {
        columns[c] = load_first(weights + c * stride + k, count);
      });
      unrolled<Rows>([&](size_t r) TENON_INLINED {
        const Vector items = load_first(a[r] + start + k, count);
        unrolled<Columns>([&](size_t c) TENON_INLINED {
          sums[r * Columns + c] = hn::MulAdd(items, columns[c], sums[r * Columns + c]);
        });
      });
    });
  }
  float totals[std::max(Rows * Columns, lanes)];
  store_lane_sums<Rows * Columns>(sums, totals);
  for (size_t r = 0; r < std::min(Rows, block.rows - row); ++r) {
    unrolled<Columns>([&](size_t c) TENON_INLINED {
      const size_t at = (row + r) * block.out_stride + column + c;
      const float sum = totals[r * Columns + c] + biases[c * stride];
      block.out[at] = block.clamp(block.residual ? sum + block.residual[at] : sum);
    });
  }
}

template <size_t Rows, size_t Columns>
HWY_NOINLINE size_t dot_strips(const GemmBlock& shared, size_t column) {
  const GemmBlock block = shared;  // A local copy, which the stores cannot alias.
  for (; column + Columns <= block.columns; column += Columns)
    for (size_t row = 0; row < block.rows; row += Rows) dot_tile<Rows, Columns>(block, row, column);
  return column;
}

void dot_products(const GemmBlock& block) {
  size_t column = 0;
  if constexpr (vector_registers >= 32) column = dot_strips<4, 4>(block, column);
  dot_strips<8, 1>(block, dot_strips<4, 2>(block, column));
}
