// The GEMM for convolutions whose groups have few channels. One vector of results spans several
// groups or pixels, so each lane takes its own element of A, by a permutation.

template <size_t Rows>
HWY_NOINLINE void lane_tile(const LaneBlock& block, size_t row) {
  const auto picks = hn::SetTableIndices(floats, block.picks);
  const float* weights = block.weights;
  const float* a = block.a + row * block.a_stride;
  const size_t stride = block.a_stride;
  Vector sums[Rows];
  unrolled<Rows>([&](size_t r) TENON_INLINED { sums[r] = hn::LoadU(floats, weights); });
  for (size_t k = 0; k < block.depth; ++k) {
    weights += lanes;
    const Vector weight = hn::LoadU(floats, weights);
    const float* items = a + block.depth_offsets[k];
    unrolled<Rows>([&](size_t r) TENON_INLINED {
      sums[r] = hn::MulAdd(hn::TableLookupLanes(hn::LoadU(floats, items + r * stride), picks),
                           weight, sums[r]);
    });
  }
  const Clamp clamp = block.clamp;
  const size_t used = block.used;
  const size_t out_stride = block.out_stride;
  if (block.residual) {
    unrolled<Rows>([&](size_t r) TENON_INLINED {
      sums[r] = hn::Add(sums[r], load_first(block.residual + (row + r) * out_stride, used));
    });
  }
  float* out = block.out + row * out_stride;
  unrolled<Rows>([&](size_t r) TENON_INLINED {
    store_first(clamped(sums[r], clamp.low, clamp.high), out + r * out_stride, used);
  });
}

void lane_gemm(const LaneBlock& block) {
  size_t row = 0;
  for (; row + 8 <= block.rows; row += 8) lane_tile<8>(block, row);
  for (; row + 3 <= block.rows; row += 3) lane_tile<3>(block, row);
  for (; row < block.rows; ++row) lane_tile<1>(block, row);
}
