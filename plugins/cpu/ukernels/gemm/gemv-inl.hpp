// GEMV: a row vector times a matrix that is read in place, without packing.

// For a column-major matrix: each of the `Columns` results is a dot product of contiguous floats.
template <size_t Columns>
HWY_INLINE void dot_columns(const Gemv& job, size_t first) {
  Vector sums[Columns];
  unrolled<Columns>([&](size_t c) TENON_INLINED { sums[c] = splat(0); });
  for_each_vector(job.depth, [&](size_t k, size_t count) TENON_INLINED {
    const Vector a = load_first(job.a + k, count);
    unrolled<Columns>([&](size_t c) TENON_INLINED {
      sums[c] =
          hn::MulAdd(a, load_first(job.b + (first + c) * job.column_stride + k, count), sums[c]);
    });
  });
  unrolled<Columns>([&](size_t c) TENON_INLINED {
    job.out[first + c] = hn::GetLane(hn::SumOfLanes(floats, sums[c]));
  });
}

// For a row-major matrix: accumulates `Vectors` vectors of results, one matrix row at a time.
template <size_t Vectors>
HWY_INLINE void combine_matrix_rows(const Gemv& job, size_t column, size_t used) {
  Vector sums[Vectors];
  unrolled<Vectors>([&](size_t v) TENON_INLINED { sums[v] = splat(0); });
  for (size_t k = 0; k < job.depth; ++k) {
    const float* row = job.b + k * job.depth_stride + column;
    unrolled<Vectors>([&](size_t v) TENON_INLINED {
      sums[v] = hn::MulAdd(splat(job.a[k]), load_first(row + v * lanes, used), sums[v]);
    });
  }
  unrolled<Vectors>(
      [&](size_t v) TENON_INLINED { store_first(sums[v], job.out + column + v * lanes, used); });
}

void gemv(const Gemv& job) {
  size_t column = 0;
  if (job.depth_stride == 1) {
    for (; column + 4 <= job.columns; column += 4) dot_columns<4>(job, column);
    for (; column < job.columns; ++column) dot_columns<1>(job, column);
    return;
  }
  for (; column + 4 * lanes <= job.columns; column += 4 * lanes)
    combine_matrix_rows<4>(job, column, lanes);
  for_each_vector(job.columns - column, [&](size_t i, size_t count) TENON_INLINED {
    combine_matrix_rows<1>(job, column + i, count);
  });
}
