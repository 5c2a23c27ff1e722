constexpr float minus_infinity = -std::numeric_limits<float>::infinity();

// Returns the maximum of `item(i, count)` over a row, in every lane. It may skip a NaN, but that
// NaN still reaches the result through the sum of the exponentials.
template <class Item>
HWY_INLINE Vector largest_of(size_t size, const Item& item) {
  Vector most[2] = {splat(minus_infinity), splat(minus_infinity)};
  size_t i = 0;
  for (; i + 2 * lanes <= size; i += 2 * lanes)
    unrolled<2>([&](size_t v)
                    TENON_INLINED { most[v] = hn::Max(most[v], item(i + v * lanes, lanes)); });
  for_each_vector(size - i, [&](size_t rest, size_t count) TENON_INLINED {
    const Vector x = item(i + rest, count);
    most[0] = hn::Max(most[0], hn::IfThenElse(hn::FirstN(floats, count), x, most[0]));
  });
  return hn::MaxOfLanes(floats, hn::Max(most[0], most[1]));
}

// Writes e^(x - most) and returns the sum in every lane. Summing in parts limits rounding error.
HWY_INLINE Vector exponentiate(const float* in, Vector most, float* out, size_t size) {
  constexpr size_t part_size = 64 * lanes;
  Vector total = splat(0);
  for (size_t start = 0; start < size; start += part_size) {
    Vector part = splat(0);
    for_each_vector(std::min(part_size, size - start), [&](size_t i, size_t count) TENON_INLINED {
      const Vector power =
          exp_nonpositive(hn::Sub(load_first(in + start + i, count, minus_infinity), most));
      store_first(power, out + start + i, count);
      part = hn::Add(part, power);
    });
    total = hn::Add(total, part);
  }
  return hn::SumOfLanes(floats, total);
}
