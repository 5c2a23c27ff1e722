// The shapes of GEMM tiles, which follow from the number of vector registers:
//
//   registers             1 vector   2 vectors   3 vectors
//   16 (SSE4, AVX2)       8 rows     6 rows *    4 rows       * is the usual one
//   32 (AVX-512, NEON)    8 rows     8 rows      8 rows *
constexpr size_t vector_registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 32 : 16;
constexpr size_t strip_vectors = vector_registers >= 32 ? 3 : 2;
constexpr bool has_masked_stores = HWY_TARGET == HWY_AVX3;

// Besides its accumulators, a tile holds a row of weights and `spare` other vectors. Each of its
// rows also takes an address register.
constexpr size_t tile_rows(size_t vectors, size_t spare = 1) {
  return std::min<size_t>(8, (vector_registers - vectors - spare) / vectors);
}

// The width of the next strip of columns, when `left` vectors remain. It avoids leaving a single
// vector, whose tiles are limited by loads rather than by multiplications.
constexpr size_t next_strip(size_t left) {
  return left <= 3 ? left : left == 4 ? 2 : strip_vectors;
}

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
