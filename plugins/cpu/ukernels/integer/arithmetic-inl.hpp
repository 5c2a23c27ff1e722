// Quantised Add, Sub and Mul in one pass. They round as dequantising, computing and quantising do.

template <class T, bool Multiplies>
void combine_bytes(const Tile& shared, const BinaryEncodings& encodings) {
  const Tile tile = shared;  // A local copy, which the stores cannot alias.
  const IntVector zeros[] = {splat_int(encodings.a.zero), splat_int(encodings.b.zero)};
  const Vector scales[] = {splat(encodings.a.scale), splat(encodings.b.scale)};
  const Divisor divisor(encodings.out.scale);
  const Rounder round(encodings.out);
  for_each_vector(tile.size, [&](size_t i, size_t count) TENON_INLINED {
    const auto real = [&](size_t k) TENON_INLINED {
      return hn::Mul(
          hn::ConvertTo(floats, hn::Sub(load_first_ints(tile.at<T>(k, i), count), zeros[k])),
          scales[k]);
    };
    const Vector result = Multiplies ? hn::Mul(real(0), real(1)) : hn::Add(real(0), real(1));
    store_first_ints(round(divisor.divide(result)), static_cast<T*>(tile.out) + i, count);
  });
}
