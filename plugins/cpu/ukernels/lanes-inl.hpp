// Partial loads and stores, and folds across lanes, for vectors of any element type.

// Loads `count` elements, and sets the other lanes to 0.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_some(Tag tag, const hn::TFromD<Tag>* from, size_t count) {
  using T = hn::TFromD<Tag>;
  if (count >= hn::MaxLanes(tag)) return hn::LoadU(tag, from);
  if constexpr (HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_AVX2 && sizeof(T) >= 4)) {
    return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
  } else {
    T staged[hn::MaxLanes(Tag())] = {};
    copy_unaligned(staged, from, count * sizeof(T));
    return hn::LoadU(tag, staged);
  }
}

template <class Tag>
HWY_INLINE void store_some(hn::Vec<Tag> value, Tag tag, hn::TFromD<Tag>* to, size_t count) {
  if (count >= hn::MaxLanes(tag)) {
    hn::StoreU(value, tag, to);
  } else if constexpr (HWY_TARGET == HWY_AVX3) {
    hn::BlendedStore(value, hn::FirstN(tag, count), tag, to);
  } else {
    hn::TFromD<Tag> staged[hn::MaxLanes(Tag())];
    hn::StoreU(value, tag, staged);
    copy_unaligned(to, staged, count * sizeof *to);
  }
}

// Like `for_each_vector`, for the vectors of `Tag`.
template <class Tag, class Body>
HWY_INLINE void for_each_vector(Tag /*tag*/, size_t size, const Body& body) {
  constexpr size_t width = hn::MaxLanes(Tag());
  size_t i = 0;
  for (; i + width <= size; i += width) body(i, width);
  if (i < size) body(i, size - i);
}

// Combines all lanes with `Policy::combine`.
template <class Policy, class Tag>
HWY_INLINE hn::TFromD<Tag> fold_lanes(Tag /*tag*/, hn::Vec<Tag> x) {
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::GetLane(x);
  } else {
    const hn::Half<Tag> half;
    return fold_lanes<Policy>(half, Policy::combine(hn::LowerHalf(half, x), UpperHalf(half, x)));
  }
}
