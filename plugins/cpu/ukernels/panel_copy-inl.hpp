// Packing and unpacking of panels. The matrix to pack may be in a mapped file, at any alignment.

// For a matrix whose column stride is not 1. Packs if `Matrix` is const, and unpacks otherwise.
// Where four rows are adjacent in the matrix, they are transposed in 4x4 blocks.
template <class Matrix, class Panel>
HWY_INLINE void copy_transposed(const PanelRows rows, Matrix* matrix, Panel* panel) {
  constexpr bool packs = std::is_const_v<Matrix>;
  const auto copy_row = [&](size_t row, size_t first) TENON_INLINED {
    Matrix* stored = matrix + rows.in_matrix[row];
    Panel* packed = panel + rows.in_panel[row];
    for (size_t n = first; n < rows.columns; ++n) {
      if constexpr (packs) {
        copy_unaligned(packed + n, stored + n * rows.column_stride, sizeof(float));
      } else {
        stored[n * rows.column_stride] = packed[n];
      }
    }
  };
  for (size_t row = 0; row < rows.count;) {
    const size_t* at = rows.in_matrix + row;
    if (row + 4 > rows.count || at[1] != at[0] + 1 || at[2] != at[0] + 2 || at[3] != at[0] + 3) {
      copy_row(row++, 0);
      continue;
    }
    Matrix* corner = matrix + at[0];
    Panel* starts[4];
    unrolled<4>([&](size_t i) TENON_INLINED { starts[i] = panel + rows.in_panel[row + i]; });
    size_t n = 0;
    for (; n + 4 <= rows.columns; n += 4) {
      const auto stored = [&](size_t i)
                              TENON_INLINED { return corner + (n + i) * rows.column_stride; };
      const auto packed = [&](size_t i) TENON_INLINED { return starts[i] + n; };
      if constexpr (packs) {
        transpose_quads(stored, packed);
      } else {
        transpose_quads(packed, stored);
      }
    }
    for (const size_t end = row + 4; row < end; ++row) copy_row(row, n);
  }
}

void pack_panel(const PanelRows& panel_rows, const float* matrix, float* panel) {
  const PanelRows rows = panel_rows;  // A local copy, which the stores cannot alias.
  const auto copy_rows = [&](size_t columns) TENON_INLINED {
    for (size_t row = 0; row < rows.count; ++row) {
      const float* from = matrix + rows.in_matrix[row];
      float* to = panel + rows.in_panel[row];
      hn::Store(columns > 0 ? load_first(from, columns) : splat(0), floats, to);
      hn::Store(columns > lanes ? load_first(from + lanes, columns - lanes) : splat(0), floats,
                to + lanes);
    }
  };
  if (rows.column_stride != 1) {
    if (rows.columns < panel_width) copy_rows(0);
    copy_transposed(rows, matrix, panel);
  } else if (rows.columns == panel_width) {
    copy_rows(panel_width);
  } else {
    copy_rows(rows.columns);
  }
}

void unpack_panel(const PanelRows& rows, const float* panel, float* matrix) {
  if (rows.column_stride != 1) {
    copy_transposed(rows, matrix, panel);
    return;
  }
  for (size_t row = 0; row < rows.count; ++row) {
    const float* from = panel + rows.in_panel[row];
    float* to = matrix + rows.in_matrix[row];
    for_each_vector(rows.columns, [&](size_t n, size_t used) TENON_INLINED {
      store_first(hn::Load(floats, from + n), to + n, used);
    });
  }
}

void add_rows(const float* rows, size_t count, size_t stride, float* sums) {
  Vector left = splat(0);
  Vector right = splat(0);
  for (size_t row = 0; row < count; ++row, rows += stride) {
    left = hn::Add(left, hn::Load(floats, rows));
    right = hn::Add(right, hn::Load(floats, rows + lanes));
  }
  hn::Store(hn::Add(hn::Load(floats, sums), left), floats, sums);
  hn::Store(hn::Add(hn::Load(floats, sums + lanes), right), floats, sums + lanes);
}
