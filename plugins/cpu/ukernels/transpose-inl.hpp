// Transposes any 4-byte elements. They are moved as floats, which preserves their bits.

// Interleaves two or three planes (CHW to HWC). Returns how many rows it has written.
HWY_INLINE size_t interleave(const TransposeBlock& block) {
  size_t r = 0;
  for (; r + lanes <= block.rows; r += lanes) {
    const auto plane = [&](size_t c) TENON_INLINED {
      return hn::LoadU(floats, block.in + c * block.in_stride + r);
    };
    if (block.columns == 2) {
      hn::StoreInterleaved2(plane(0), plane(1), floats, block.out + 2 * r);
    } else {
      hn::StoreInterleaved3(plane(0), plane(1), plane(2), floats, block.out + 3 * r);
    }
  }
  return r;
}

void transpose(const TransposeBlock& shared) {
  const TransposeBlock block = shared;  // A local copy, which the stores cannot alias.
  size_t r = 0;
  if ((block.columns == 2 || block.columns == 3) && block.out_stride == block.columns) {
    r = interleave(block);
  } else if (block.columns >= 4) {
    // The last 4x4 block overlaps the one before it, so no columns are left over.
    for (; r + 4 <= block.rows; r += 4) {
      for (size_t next = 0; next < block.columns; next += 4) {
        const size_t c = std::min(next, block.columns - 4);
        transpose_quads(
            [&](size_t i) TENON_INLINED { return block.in + (c + i) * block.in_stride + r; },
            [&](size_t i) TENON_INLINED { return block.out + (r + i) * block.out_stride + c; });
      }
    }
  }
  for (; r < block.rows; ++r)
    for (size_t c = 0; c < block.columns; ++c)
      std::memcpy(block.out + r * block.out_stride + c, block.in + c * block.in_stride + r,
                  sizeof(float));
}
