namespace binary {

using Function = Vector (*)(Vector a, Vector b);

HWY_INLINE Vector add(Vector a, Vector b) { return hn::Add(a, b); }
HWY_INLINE Vector multiply(Vector a, Vector b) { return hn::Mul(a, b); }
HWY_INLINE Vector prelu(Vector x, Vector slope) {
  return hn::IfThenElse(hn::Lt(x, splat(0)), hn::Mul(x, slope), x);
}

template <Function Apply, bool RepeatsA, bool RepeatsB>
HWY_INLINE void rows(const BinaryBlock& block) {
  const Vector low = splat(block.clamp.low);
  const Vector high = splat(block.clamp.high);
  for (ptrdiff_t row = 0; row < static_cast<ptrdiff_t>(block.rows); ++row) {
    const float* a = block.a.data + row * block.a.row_stride;
    const float* b = block.b.data + row * block.b.row_stride;
    float* out = block.out + row * block.out_stride;
    const Vector first_a = splat(*a);
    const Vector first_b = splat(*b);
    for_each_vector(block.columns, [&](size_t i, size_t count) TENON_INLINED {
      const Vector result = Apply(RepeatsA ? first_a : load_first(a + i, count),
                                  RepeatsB ? first_b : load_first(b + i, count));
      store_first(clamped(result, low, high), out + i, count);
    });
  }
}

// If both operands are broadcast along the row, there is only one column, so either variant works.
template <Function Apply>
void kernel(const BinaryBlock& block) {
  if (block.a.repeats) {
    rows<Apply, true, false>(block);
  } else if (block.b.repeats) {
    rows<Apply, false, true>(block);
  } else {
    rows<Apply, false, false>(block);
  }
}

constexpr auto table() {
  decltype(SimdKernels::binary) kernels{};
  kernels.of(Binary::add) = kernel<add>;
  kernels.of(Binary::multiply) = kernel<multiply>;
  kernels.of(Binary::prelu) = kernel<prelu>;
  return kernels;
}

}  // namespace binary
