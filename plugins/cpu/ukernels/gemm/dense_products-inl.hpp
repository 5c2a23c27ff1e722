// Matrix products of any element type, which read both operands in place.

// Rows past the end of the matrix repeat its last one. `used` counts the lanes of each vector.
template <size_t Vectors, class T>
HWY_INLINE void dense_tile(const DenseProducts& job, const T* a, const T* b, T* out, size_t rows,
                           size_t used) {
  constexpr size_t height = 4;
  constexpr hn::ScalableTag<T> tag;
  constexpr size_t width = hn::MaxLanes(tag);
  hn::Vec<hn::ScalableTag<T>> sums[height * Vectors];
  unrolled<height * Vectors>([&](size_t i) TENON_INLINED { sums[i] = hn::Zero(tag); });
  const T* starts[height];
  unrolled<height>([&](size_t r)
                       TENON_INLINED { starts[r] = a + std::min(r, rows - 1) * job.depth; });
  for (size_t k = 0; k < job.depth; ++k) {
    unrolled<height * Vectors>([&](size_t i) TENON_INLINED {
      const auto left = hn::Set(tag, starts[i / Vectors][k]);
      const auto right = load_some(tag, b + k * job.columns + i % Vectors * width, used);
      if constexpr (std::is_integral_v<T>) {
        sums[i] = hn::Add(hn::Mul(left, right), sums[i]);
      } else {
        sums[i] = hn::MulAdd(left, right, sums[i]);
      }
    });
  }
  unrolled<height * Vectors>([&](size_t i) TENON_INLINED {
    if (i / Vectors < rows)
      store_some(sums[i], tag, out + i / Vectors * job.columns + i % Vectors * width, used);
  });
}

template <class T>
void dense_products(const DenseProducts& shared) {
  const DenseProducts job = shared;  // A local copy, which the stores cannot alias.
  constexpr size_t width = hn::MaxLanes(hn::ScalableTag<T>());
  for (size_t entry = 0; entry < job.count; ++entry) {
    for (size_t column = 0; column < job.columns;) {
      const size_t left = job.columns - column;
      const T* b = static_cast<const T*>(job.b) + entry * job.depth * job.columns + column;
      for (size_t row = 0; row < job.rows; row += 4) {
        const T* a = static_cast<const T*>(job.a) + (entry * job.rows + row) * job.depth;
        T* out = static_cast<T*>(job.out) + (entry * job.rows + row) * job.columns + column;
        if (left >= 2 * width) {
          dense_tile<2>(job, a, b, out, job.rows - row, width);
        } else {
          dense_tile<1>(job, a, b, out, job.rows - row, job.is_padded ? width : left);
        }
      }
      column += left >= 2 * width ? 2 * width : width;
    }
  }
}

// Signed integers use the unsigned kernels, and so wrap around.
constexpr auto dense_product_kernels() {
  decltype(GemmKernels::dense_products) kernels{};
  if (is_kept("MatMul")) {
    kernels[TENON_INT32] = kernels[TENON_UINT32] = dense_products<uint32_t>;
    kernels[TENON_INT64] = kernels[TENON_UINT64] = dense_products<uint64_t>;
    kernels[TENON_FLOAT32] = dense_products<float>;
    kernels[TENON_FLOAT64] = dense_products<double>;
  }
  return kernels;
}
