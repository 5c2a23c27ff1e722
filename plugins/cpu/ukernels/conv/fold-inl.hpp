// The maximum or the sum of several arrays, element by element.

template <bool TakesMaximum, class V>
HWY_INLINE V fold_term(V result, V x) {
  if constexpr (std::is_same_v<V, Vector>) {
    return TakesMaximum ? larger(x, result) : hn::Add(result, x);
  } else {
    return hn::Max(result, x);
  }
}

// Folds two vectors at once, which hides the latency of each. `Terms` is their number, or 0 if only
// the block knows it.
template <bool TakesMaximum, size_t Terms, class T>
HWY_INLINE auto fold_pair(const FoldBlock& block, const T* first, const T* second, size_t count) {
  constexpr hn::ScalableTag<T> tag;
  const auto start = hn::Set(tag, TakesMaximum ? static_cast<T>(block.clamp.low) : T());
  struct {
    hn::Vec<hn::ScalableTag<T>> first, second;
  } results{start, start};
  const auto add = [&](size_t at) TENON_INLINED {
    results.first = fold_term<TakesMaximum>(results.first, load_some(tag, first + at, count));
    results.second = fold_term<TakesMaximum>(results.second, load_some(tag, second + at, count));
  };
  unrolled<Terms>([&](size_t term) TENON_INLINED { add(term * block.term_stride); });
  for (size_t layer = 0; Terms == 0 && layer < block.layers; ++layer)
    for (size_t term = 0; term < block.terms; ++term)
      add(layer * block.layer_stride + term * block.term_stride);
  return results;
}

template <bool TakesMaximum, class V>
HWY_INLINE V finish_fold(const FoldBlock& block, V result, size_t row, size_t i, size_t count) {
  if constexpr (!std::is_same_v<V, Vector>) {
    return hn::Min(result, hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(block.clamp.high)));
  } else {
    if (TakesMaximum || !block.divisors) return result;
    const Vector divisors = load_first(block.divisors + row * block.divisor_stride + i, count, 1);
    return hn::Div(result, hn::Mul(divisors, splat(block.divisor)));
  }
}

// Each store but a row's last is a whole vector, whose excess the next one overwrites.
template <bool TakesMaximum, size_t Terms>
HWY_INLINE void fold_and_pick(const FoldBlock& block) {
  const auto picks = hn::SetTableIndices(floats, block.picks);
  for (size_t row = 0; row < block.rows; ++row) {
    const float* in = static_cast<const float*>(block.in) + row * block.in_stride;
    float* out = static_cast<float*>(block.out) + row * block.out_stride;
    const auto store = [&](Vector all, size_t i) TENON_INLINED {
      const size_t count = block.size - i;
      store_first(finish_fold<TakesMaximum>(block, hn::TableLookupLanes(all, picks), row, i, count),
                  out + i, count);
    };
    for (size_t i = 0; i < block.size; i += 2 * block.picked, in += 2 * block.pick_step) {
      const bool has_second = i + block.picked < block.size;
      const auto [first, second] =
          fold_pair<TakesMaximum, Terms>(block, in, has_second ? in + block.pick_step : in, lanes);
      store(first, i);
      if (has_second) store(second, i + block.picked);
    }
  }
}

template <class T, bool TakesMaximum, size_t Terms = 0>
HWY_NOINLINE void fold(const FoldBlock& shared) {
  const FoldBlock block = shared;  // A local copy, which the stores cannot alias.
  if constexpr (std::is_same_v<T, float>) {
    if (block.picks) return fold_and_pick<TakesMaximum, Terms>(block);
  }
  constexpr hn::ScalableTag<T> tag;
  constexpr size_t width = hn::MaxLanes(tag);
  for (size_t row = 0; row < block.rows; ++row) {
    const T* in = static_cast<const T*>(block.in) + row * block.in_stride;
    T* out = static_cast<T*>(block.out) + row * block.out_stride;
    const auto store = [&](auto result, size_t i, size_t count) TENON_INLINED {
      store_some(finish_fold<TakesMaximum>(block, result, row, i, count), tag, out + i, count);
    };
    if (block.size < width) {
      store(fold_pair<TakesMaximum, Terms>(block, in, in, block.size).first, 0, block.size);
      continue;
    }
    // The last vectors overlap those before them.
    for (size_t next = 0; next < block.size; next += 2 * width) {
      const size_t i = std::min(next, block.size - width);
      const size_t j = std::min(next + width, block.size - width);
      const auto [first, second] = fold_pair<TakesMaximum, Terms>(block, in + i, in + j, width);
      store(first, i, width);
      store(second, j, width);
    }
  }
}

// Most windows have three taps, whose loop would cost as much as their arithmetic.
template <bool TakesMaximum>
void fold_floats(const FoldBlock& block) {
  const bool has_three = block.terms == 3 && block.layers == 1;
  (has_three ? fold<float, TakesMaximum, 3> : fold<float, TakesMaximum>)(block);
}
