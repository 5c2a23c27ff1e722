// Reductions, and the search that turns a maximum or minimum into an index.

struct Sum {
  template <class T>
  static constexpr T start = 0;
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    return hn::Add(a, b);
  }
};

struct Product {
  template <class T>
  static constexpr T start = 1;
  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    return hn::Mul(a, b);
  }
};

// NaN wins over every number.
template <bool IsMaximum>
struct Extreme {
  template <class T>
  static constexpr T highest =
      std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();
  template <class T>
  static constexpr T lowest = std::is_integral_v<T> ? std::numeric_limits<T>::min() : -highest<T>;
  template <class T>
  static constexpr T start = IsMaximum ? lowest<T> : highest<T>;

  template <class V>
  static HWY_INLINE V combine(V a, V b) {
    if constexpr (std::is_integral_v<hn::TFromV<V>>) {
      return IsMaximum ? hn::Max(a, b) : hn::Min(a, b);
    } else {
      // x86's instructions return their second operand if either is NaN. Arm's drop a NaN.
      constexpr bool keeps_nan = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3;
      const V extreme = keeps_nan ? (IsMaximum ? hn::Max(b, a) : hn::Min(b, a))
                                  : hn::IfThenElse(IsMaximum ? hn::Gt(b, a) : hn::Lt(b, a), b, a);
      return hn::IfThenElse(hn::IsNaN(b), b, extreme);
    }
  }
};

// Combines `term(step, v)` over `steps` steps into `totals[v]`. The accumulators are independent,
// which hides their latency, and summing in parts limits the rounding error.
template <class Policy, class V, size_t Vectors, class Term>
HWY_INLINE void accumulate(V (&totals)[Vectors], size_t steps, const Term& term) {
  for (size_t step = 0; step < steps;) {
    V parts[Vectors];
    unrolled<Vectors>([&](size_t v) TENON_INLINED { parts[v] = term(step, v); });
    const size_t end = std::min(steps, step + 32);
    while (++step < end)
      unrolled<Vectors>([&](size_t v)
                            TENON_INLINED { parts[v] = Policy::combine(parts[v], term(step, v)); });
    unrolled<Vectors>([&](size_t v)
                          TENON_INLINED { totals[v] = Policy::combine(totals[v], parts[v]); });
  }
}

// Combines `term(offset, count)` over a row. It ignores the lanes past `count`.
template <class Policy, class Tag, class Term>
HWY_INLINE hn::TFromD<Tag> reduce_row(Tag tag, size_t size, const Term& term) {
  constexpr size_t width = hn::MaxLanes(Tag());
  const auto start = hn::Set(tag, Policy::template start<hn::TFromD<Tag>>);
  auto total = start;
  size_t i = 0;
  if (size >= 8 * width) {
    hn::Vec<Tag> totals[4] = {start, start, start, start};
    accumulate<Policy>(totals, size / (4 * width), [&](size_t step, size_t v) TENON_INLINED {
      return term((4 * step + v) * width, width);
    });
    total = Policy::combine(Policy::combine(totals[0], totals[1]),
                            Policy::combine(totals[2], totals[3]));
    i = size - size % (4 * width);
  }
  for (; i + width <= size; i += width) total = Policy::combine(total, term(i, width));
  if (i < size)
    total =
        Policy::combine(total, hn::IfThenElse(hn::FirstN(tag, size - i), term(i, size - i), start));
  return fold_lanes<Policy>(tag, total);
}

template <class Tag, class In>
HWY_INLINE hn::Vec<Tag> load_as(Tag tag, const In* from, size_t count) {
  if constexpr (std::is_same_v<In, hn::TFromD<Tag>>) {
    return load_some(tag, from, count);
  } else {
    return hn::PromoteTo(tag, load_some(hn::Rebind<In, Tag>(), from, count));
  }
}

template <class Policy, class T, class In = T>
void reduce(const LineBlock& shared) {
  const LineBlock block = shared;  // A local copy, which the stores cannot alias.
  const hn::ScalableTag<T> tag;
  using V = hn::Vec<decltype(tag)>;
  constexpr size_t width = hn::MaxLanes(tag);
  const In* in = static_cast<const In*>(block.in);
  T* out = static_cast<T*>(block.out);
  if (block.are_rows()) {
    for (size_t line = 0; line < block.count; ++line, in += block.depth)
      out[line] = reduce_row<Policy>(tag, block.depth, [&](size_t i, size_t count) TENON_INLINED {
        return load_as(tag, in + i, count);
      });
    return;
  }
  const V start = hn::Set(tag, Policy::template start<T>);
  size_t column = 0;
  for (; column + 4 * width <= block.count; column += 4 * width) {
    V totals[4] = {start, start, start, start};
    accumulate<Policy>(totals, block.depth, [&](size_t row, size_t v) TENON_INLINED {
      return load_as(tag, in + row * block.stride + column + v * width, width);
    });
    unrolled<4>([&](size_t v)
                    TENON_INLINED { hn::StoreU(totals[v], tag, out + column + v * width); });
  }
  // The last vector overlaps the one before it, unless there are fewer columns than lanes.
  const size_t count = std::min(width, block.count);
  for (; column < block.count; column += width) {
    const size_t at = std::min(column, block.count - count);
    V totals[1] = {start};
    accumulate<Policy>(totals, block.depth, [&](size_t row, size_t /*v*/) TENON_INLINED {
      return load_as(tag, in + row * block.stride + at, count);
    });
    store_some(totals[0], tag, out + at, count);
  }
}

template <class Policy>
constexpr ByElement<LineKernel> extremes() {
  ByElement<LineKernel> kernels{};
  kernels[TENON_UINT8] = reduce<Policy, uint8_t>;
  kernels[TENON_INT8] = reduce<Policy, int8_t>;
  kernels[TENON_INT32] = reduce<Policy, int32_t>;
  kernels[TENON_INT64] = reduce<Policy, int64_t>;
  kernels[TENON_FLOAT32] = reduce<Policy, float>;
  kernels[TENON_FLOAT64] = reduce<Policy, double>;
  return kernels;
}

constexpr auto reductions() {
  decltype(LineKernels::reduce) all{};
  // Unsigned sums and products wrap around.
  ByElement<LineKernel>& sums = all.of(Reduction::sum);
  if (is_kept("ReduceSum") || is_kept("ReduceMean")) {
    sums[TENON_INT32] = reduce<Sum, uint32_t>;
    sums[TENON_INT64] = reduce<Sum, uint64_t>;
    sums[TENON_FLOAT64] = reduce<Sum, double>;
  }
  sums[TENON_FLOAT32] = reduce<Sum, float>;
  if (is_kept("ReduceProd")) {
    all.of(Reduction::product)[TENON_INT64] = reduce<Product, uint64_t>;
    all.of(Reduction::product)[TENON_FLOAT64] = reduce<Product, double>;
  }
  if (is_kept("ReduceMax") || is_kept("ArgMax") || is_kept("Hardmax"))
    all.of(Reduction::maximum) = extremes<Extreme<true>>();
  if (is_kept("ReduceMin") || is_kept("ArgMin"))
    all.of(Reduction::minimum) = extremes<Extreme<false>>();
  return all;
}

constexpr auto widening_sums() {
  ByElement<LineKernel> sums{};
  if (is_kept("ReduceSum") || is_kept("ReduceMean")) {
    sums[TENON_INT8] = reduce<Sum, int32_t, int8_t>;
    sums[TENON_UINT8] = reduce<Sum, int32_t, uint8_t>;
  }
  return sums;
}

// A line has a NaN only if that is what is wanted.
template <class V>
HWY_INLINE auto matches(V x, V wanted) {
  if constexpr (std::is_integral_v<hn::TFromV<V>>) {
    return hn::Eq(x, wanted);
  } else {
    return hn::Or(hn::Eq(x, wanted), hn::IsNaN(x));
  }
}

template <class T>
HWY_INLINE size_t find_in_row(const T* row, size_t size, T wanted, bool takes_last) {
  const hn::ScalableTag<T> tag;
  if (takes_last) {
    while (size > 1 && row[size - 1] != wanted && !std::isnan(row[size - 1])) --size;
    return size - 1;
  }
  // The match is in the row, so it comes before any lane that is past the end.
  for (size_t i = 0; i < size; i += hn::MaxLanes(tag))
    if (const intptr_t lane = hn::FindFirstTrue(
            tag, matches(load_some(tag, row + i, size - i), hn::Set(tag, wanted)));
        lane >= 0)
      return i + lane;
  return 0;
}

template <class T>
void find(const LineBlock& shared, const void* all_wanted, bool takes_last) {
  const LineBlock block = shared;
  const T* in = static_cast<const T*>(block.in);
  const T* wanted = static_cast<const T*>(all_wanted);
  auto* out = static_cast<int64_t*>(block.out);
  if (block.are_rows()) {
    for (size_t line = 0; line < block.count; ++line)
      out[line] = static_cast<int64_t>(
          find_in_row(in + line * block.depth, block.depth, wanted[line], takes_last));
    return;
  }
  const hn::ScalableTag<T> tag;
  const hn::RebindToSigned<decltype(tag)> index_tag;
  using Index = hn::TFromD<decltype(index_tag)>;
  Index found[LineBlock::max_count];
  for (size_t i = 0; i < block.count; i += hn::MaxLanes(tag)) {
    const auto best = load_some(tag, wanted + i, block.count - i);
    auto index = hn::Zero(index_tag);
    // The match that is visited last stays.
    for (size_t step = 0; step < block.depth; ++step) {
      const size_t row = takes_last ? step : block.depth - 1 - step;
      const auto is_match =
          matches(load_some(tag, in + row * block.stride + i, block.count - i), best);
      index = hn::IfThenElse(hn::RebindMask(index_tag, is_match),
                             hn::Set(index_tag, static_cast<Index>(row)), index);
    }
    hn::StoreU(index, index_tag, found + i);
  }
  std::copy_n(found, block.count, out);
}

constexpr auto searches() {
  decltype(LineKernels::find) kernels{};
  if (is_kept("ArgMax") || is_kept("ArgMin") || is_kept("Hardmax")) {
    kernels[TENON_INT32] = find<int32_t>;
    kernels[TENON_INT64] = find<int64_t>;
    kernels[TENON_FLOAT32] = find<float>;
    kernels[TENON_FLOAT64] = find<double>;
  }
  return kernels;
}
