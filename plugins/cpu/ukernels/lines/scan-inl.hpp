// Cumulative sums and products. The compiler vectorises the loop across columns.

template <class Combine, int Start, class T, class Total = T>
void scan(const LineBlock& shared, bool is_reversed, bool is_exclusive) {
  const LineBlock block = shared;
  const T* in = static_cast<const T*>(block.in);
  T* out = static_cast<T*>(block.out);
  const auto advance = [&](Total& total, T item) TENON_INLINED {
    const Total earlier = total;
    total = Combine()(total, item);
    return static_cast<T>(is_exclusive ? earlier : total);
  };
  const auto position = [&](size_t step)
                            TENON_INLINED { return is_reversed ? block.depth - 1 - step : step; };
  if (block.are_rows()) {
    for (size_t line = 0; line < block.count; ++line, in += block.depth, out += block.depth) {
      Total total = Start;
      for (size_t step = 0; step < block.depth; ++step)
        out[position(step)] = advance(total, in[position(step)]);
    }
    return;
  }
  Total totals[LineBlock::max_count];
  std::fill_n(totals, block.count, Start);
  for (size_t step = 0; step < block.depth; ++step) {
    const T* __restrict from = in + position(step) * block.stride;
    T* __restrict to = out + position(step) * block.out_stride;
    for (size_t i = 0; i < block.count; ++i) to[i] = advance(totals[i], from[i]);
  }
}

constexpr auto scans() {
  decltype(LineKernels::scan) all{};
  if (is_kept("CumSum")) {
    all.of(Reduction::sum)[TENON_INT32] = scan<std::plus<>, 0, uint32_t>;
    all.of(Reduction::sum)[TENON_INT64] = scan<std::plus<>, 0, uint64_t>;
    all.of(Reduction::sum)[TENON_FLOAT32] = scan<std::plus<>, 0, float, double>;
    all.of(Reduction::sum)[TENON_FLOAT64] = scan<std::plus<>, 0, double>;
  }
  if (is_kept("CumProd")) {
    all.of(Reduction::product)[TENON_INT64] = scan<std::multiplies<>, 1, uint64_t>;
    all.of(Reduction::product)[TENON_FLOAT64] = scan<std::multiplies<>, 1, double>;
  }
  return all;
}
