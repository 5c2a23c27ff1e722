// Returns a vector whose lane i combines all lanes of `make(i)`. That takes far fewer shuffles than
// folding each vector by itself.
template <size_t Count = lanes, class Make, class Combine>
HWY_INLINE auto fold_each(const Make& make, [[maybe_unused]] const Combine& combine,
                          size_t first = 0) {
  if constexpr (Count == 1) {
    return make(first);
  } else {
    const auto low = fold_each<Count / 2>(make, combine, first);
    const auto high = fold_each<Count / 2>(make, combine, first + Count / 2);
    const hn::DFromV<std::remove_const_t<decltype(low)>> tag;
    return combine(ConcatEven(tag, high, low), ConcatOdd(tag, high, low));
  }
}

struct Adding {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return hn::Add(a, b);
  }
};
