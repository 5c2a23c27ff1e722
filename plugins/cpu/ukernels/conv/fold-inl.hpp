// The maximum or the sum of several arrays, element by element.

template <bool TakesMaximum, class V>
HWY_INLINE V fold_term(V result, V x) {
  if constexpr (std::is_same_v<V, Vector>) {
    return TakesMaximum ? larger(x, result) : hn::Add(result, x);
  } else {
    return hn::Max(result, x);
  }
}

template <class T, bool TakesMaximum>
void fold(const FoldBlock& shared) {
  const FoldBlock block = shared;  // A local copy, which the stores cannot alias.
  constexpr hn::ScalableTag<T> tag;
  constexpr size_t width = hn::MaxLanes(tag);
  const auto start = hn::Set(tag, TakesMaximum ? static_cast<T>(block.clamp.low) : T());
  const auto high = hn::Set(tag, static_cast<T>(block.clamp.high));
  for (size_t row = 0; row < block.rows; ++row) {
    const T* in = static_cast<const T*>(block.in) + row * block.in_stride;
    T* out = static_cast<T*>(block.out) + row * block.size;
    const auto fold_vector = [&](size_t i, size_t count) TENON_INLINED {
      auto result = start;
      for (size_t layer = 0; layer < block.layers; ++layer) {
        const T* terms = in + layer * block.layer_stride + i;
        for (size_t term = 0; term < block.terms; ++term)
          result = fold_term<TakesMaximum>(result,
                                           load_some(tag, terms + term * block.term_stride, count));
      }
      if constexpr (std::is_integral_v<T>) result = hn::Min(result, high);
      store_some(result, tag, out + i, count);
    };
    if (block.size < width) fold_vector(0, block.size);
    // The last vector overlaps the one before it.
    for (size_t i = 0; block.size >= width && i < block.size; i += width)
      fold_vector(std::min(i, block.size - width), width);
  }
}
