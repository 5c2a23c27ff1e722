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

  // Transposes a vector's worth of square blocks at a time. Those at the edges overlap the others.
  template <class Tag>
  HWY_INLINE void in_blocks(Tag tag) const {
    constexpr size_t step = hn::MaxLanes(Tag());
    // The inner loop follows the side with the longer stride, so as to finish its cache lines.
    const bool follows_input = in_stride >= out_stride;
    const size_t blocks[] = {(rows + side - 1) / side, (columns + step - 1) / step};
    for (size_t outer = 0; outer < blocks[follows_input ? 1 : 0]; ++outer) {
      for (size_t inner = 0; inner < blocks[follows_input ? 0 : 1]; ++inner) {
        const size_t r = std::min((follows_input ? inner : outer) * side, rows - side);
        const size_t c = std::min((follows_input ? outer : inner) * step, columns - step);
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
      }
    }
  }

  // Two to four planes become pixels.
  HWY_INLINE void interleave() const {
    const Wide tag;
    for (size_t next = 0; next < rows; next += width) {
      const size_t r = std::min(next, rows - width);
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
    if (is_few(columns) && out_stride == columns && rows >= width) {
      interleave();
    } else if (is_few(rows) && in_stride == rows && columns >= width) {
      deinterleave();
    } else if (width > side && rows >= side && columns >= width) {
      in_blocks(Wide());
    } else if (rows >= side && columns >= side) {
      in_blocks(hn::Full128<T>());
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
