// Transposes of elements of any size, which are moved as unsigned integers.

template <class T>
struct Transposer {
  // The side of a square block whose rows have 128 bits.
  static constexpr size_t side = 16 / sizeof(T);

  HWY_INLINE explicit Transposer(const TransposeBlock& block)
      : in(static_cast<const T*>(block.in)),
        out(static_cast<T*>(block.out)),
        in_stride(block.in_stride),
        out_stride(block.out_stride),
        rows(block.rows),
        columns(block.columns) {}

  HWY_INLINE void singly() const {
    const auto move = [&](size_t r, size_t c) TENON_INLINED {
      copy_unaligned(out + r * out_stride + c, in + c * in_stride + r, sizeof(T));
    };
    if (rows < columns) {
      for (size_t r = 0; r < rows; ++r)
        for (size_t c = 0; c < columns; ++c) move(r, c);
    } else {
      for (size_t c = 0; c < columns; ++c)
        for (size_t r = 0; r < rows; ++r) move(r, c);
    }
  }

#if HWY_TARGET != HWY_SCALAR
  using Wide = hn::ScalableTag<T>;
  static constexpr size_t width = hn::MaxLanes(Wide());

  // Each 128 bits of the result come from `side` input rows further on.
  template <class Tag>
  HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const T* from) const {
    if constexpr (constexpr size_t half = hn::MaxLanes(Tag()) / 2; half < side) {
      return hn::LoadU(tag, from);
    } else {
      const hn::Half<Tag> narrow;
      return hn::Combine(tag, load_blocks(narrow, from + half * in_stride),
                         load_blocks(narrow, from));
    }
  }

  // Calls `body(outer, inner)` for the corner of each block. Those at the edges overlap the others.
  template <class Body>
  static HWY_INLINE void for_each_block(size_t outer_size, size_t outer_step, size_t inner_size,
                                        size_t inner_step, const Body& body) {
    for (size_t outer = 0; outer < outer_size; outer += outer_step)
      for (size_t inner = 0; inner < inner_size; inner += inner_step)
        body(std::min(outer, outer_size - outer_step), std::min(inner, inner_size - inner_step));
  }

  // Transposes a vector's worth of square blocks at a time. The inner loop follows the input's
  // rows, so as to finish their cache lines.
  template <class Tag>
  HWY_INLINE void in_blocks(Tag tag) const {
    constexpr size_t step = hn::MaxLanes(Tag());
    for_each_block(columns, step, rows, side, [&](size_t c, size_t r) TENON_INLINED {
      hn::Vec<Tag> lines[side];
      unrolled<side>([&](size_t i) TENON_INLINED {
        lines[i] = load_blocks(tag, in + (c + i) * in_stride + r);
      });
      unrolled<std::countr_zero(side)>([&](size_t /*round*/) TENON_INLINED {
        hn::Vec<Tag> mixed[side];
        unrolled<side / 2>([&](size_t i) TENON_INLINED {
          mixed[2 * i] = hn::InterleaveLower(tag, lines[i], lines[i + side / 2]);
          mixed[2 * i + 1] = hn::InterleaveUpper(tag, lines[i], lines[i + side / 2]);
        });
        unrolled<side>([&](size_t i) TENON_INLINED { lines[i] = mixed[i]; });
      });
      unrolled<side>([&](size_t i) TENON_INLINED {
        hn::StoreU(lines[i], tag, out + (r + i) * out_stride + c);
      });
    });
  }

  // Returns the columns that are left, which fit narrow blocks. There may be none.
  HWY_INLINE Transposer in_wide_blocks() const {
    if (width == side || columns < width) return *this;
    Transposer wide = *this;
    if (columns % width <= side) wide.columns -= columns % width;
    wide.in_blocks(Wide());
    Transposer rest = *this;
    rest.in += (columns - side) * in_stride;
    rest.out += columns - side;
    rest.columns = side;
    if (wide.columns == columns) rest.rows = 0;
    return rest;
  }

  // Reads each cache line only once. Rows that are far apart on both sides often share a cache set,
  // and would not stay in it.
  static constexpr bool holds_cache_lines = sizeof(T) * width == 64 && width <= 16;
  HWY_INLINE void in_cache_lines() const {
    const Wide tag;
    for_each_block(rows, width, columns, width, [&](size_t r, size_t c) TENON_INLINED {
      hn::Vec<Wide> lines[width];
      unrolled<width>(
          [&](size_t i) TENON_INLINED { lines[i] = hn::LoadU(tag, in + (c + i) * in_stride + r); });
      unrolled<std::countr_zero(width)>([&](size_t /*round*/) TENON_INLINED {
        hn::Vec<Wide> mixed[width];
        unrolled<width / 2>([&](size_t i) TENON_INLINED {
          mixed[i] = hn::ConcatEven(tag, lines[2 * i + 1], lines[2 * i]);
          mixed[width / 2 + i] = hn::ConcatOdd(tag, lines[2 * i + 1], lines[2 * i]);
        });
        unrolled<width>([&](size_t i) TENON_INLINED { lines[i] = mixed[i]; });
      });
      unrolled<width>([&](size_t i) TENON_INLINED {
        hn::StoreU(lines[i], tag, out + (r + i) * out_stride + c);
      });
    });
  }

  // Two to four planes become pixels.
  template <class Tag>
  HWY_INLINE void interleave(Tag tag) const {
    for (size_t next = 0; next < rows; next += hn::MaxLanes(tag)) {
      const size_t r = std::min(next, rows - hn::MaxLanes(tag));
      const auto plane = [&](size_t c)
                             TENON_INLINED { return hn::LoadU(tag, in + c * in_stride + r); };
      if (columns == 2) {
        hn::StoreInterleaved2(plane(0), plane(1), tag, out + 2 * r);
      } else if (columns == 3) {
        hn::StoreInterleaved3(plane(0), plane(1), plane(2), tag, out + 3 * r);
      } else {
        hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), tag, out + 4 * r);
      }
    }
  }

  HWY_INLINE void deinterleave() const {
    const Wide tag;
    for (size_t next = 0; next < columns; next += width) {
      const size_t c = std::min(next, columns - width);
      hn::Vec<Wide> planes[4];
      const auto store = [&](size_t r) TENON_INLINED {
        hn::StoreU(planes[r], tag, out + r * out_stride + c);
      };
      if (rows == 2) {
        hn::LoadInterleaved2(tag, in + 2 * c, planes[0], planes[1]);
        unrolled<2>(store);
      } else if (rows == 3) {
        hn::LoadInterleaved3(tag, in + 3 * c, planes[0], planes[1], planes[2]);
        unrolled<3>(store);
      } else {
        hn::LoadInterleaved4(tag, in + 4 * c, planes[0], planes[1], planes[2], planes[3]);
        unrolled<4>(store);
      }
    }
  }
#endif

  HWY_INLINE void run() const {
#if HWY_TARGET != HWY_SCALAR
    const auto is_few = [](size_t count) { return count >= 2 && count <= 4; };
    if constexpr (holds_cache_lines) {
      if (std::min(in_stride, out_stride) >= 256 && std::min(rows, columns) >= width)
        return in_cache_lines();
    }
    const bool makes_pixels = is_few(columns) && out_stride == columns;
    if (makes_pixels && rows >= width) {
      interleave(Wide());
    } else if (width > 16 && makes_pixels && rows >= 16) {
      interleave(hn::CappedTag<T, 16>());
    } else if (is_few(rows) && in_stride == rows && columns >= width) {
      deinterleave();
    } else if (rows >= side && columns >= side) {
      in_wide_blocks().in_blocks(hn::Full128<T>());
    } else {
      singly();
    }
#else
    singly();
#endif
  }

  const T* in;
  T* out;
  size_t in_stride;
  size_t out_stride;
  size_t rows;
  size_t columns;
};

template <class T>
HWY_NOINLINE void transpose_as(const TransposeBlock& block) {
  Transposer<T>(block).run();
}

void transpose(const TransposeBlock& block) {
  if (block.element_size == 1) transpose_as<uint8_t>(block);
  if (block.element_size == 2) transpose_as<uint16_t>(block);
  if (block.element_size == 4) transpose_as<uint32_t>(block);
  if (block.element_size == 8) transpose_as<uint64_t>(block);
}
