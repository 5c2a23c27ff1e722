// One step of the GEMM inner loop: adds `left(r, v)` * `right(v)` to each accumulator (r, v).
template <size_t Rows, size_t Vectors, class Left, class Right>
HWY_INLINE void add_term(Vector* sums, const Left& left, const Right& right) {
  Vector weights[Vectors];
  unrolled<Vectors>([&](size_t v) TENON_INLINED { weights[v] = right(v); });
  unrolled<Rows * Vectors>([&](size_t i) TENON_INLINED {
    sums[i] = hn::MulAdd(left(i / Vectors, i % Vectors), weights[i % Vectors], sums[i]);
  });
}

// Splits `rows` evenly into tiles of at most `most` rows, and calls `body(first row, row count)`.
template <class Body>
HWY_INLINE void for_each_tile(size_t rows, size_t most, const Body& body) {
  const size_t tiles = (rows + most - 1) / most;
  const size_t height = rows / tiles;
  const size_t taller_tiles = rows % tiles;
  for (size_t tile = 0, row = 0; tile < tiles; ++tile) {
    const size_t count = height + (tile < taller_tiles ? 1 : 0);
    body(row, count);
    row += count;
  }
}
