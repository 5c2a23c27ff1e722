// Quantisation, and quantised Add, Sub and Mul in one pass. They round as dequantising, computing
// and quantising do.

// Rounds and stores `steps(offset, count)` for a whole array. No step may be NaN.
template <class T, class Steps>
HWY_INLINE void store_rounded(const Encoding& encoding, T* out, size_t size, const Steps& steps) {
  size_t i = 0;
  if constexpr (sizeof(T) == 1 && lanes > 1) {
    const ByteRounder<T> rounder(encoding);
    for (; i + 4 * lanes <= size; i += 4 * lanes)
      rounder.store([&](size_t v) TENON_INLINED { return steps(i + v * lanes, lanes); }, out + i);
  }
  const Rounder round(encoding);
  for_each_vector(size - i, [&](size_t rest, size_t count) TENON_INLINED {
    store_first_ints(round(steps(i + rest, count)), out + i + rest, count);
  });
}

template <class T>
void quantize(const float* in, const Encoding& encoding, void* out, size_t size) {
  const Vector scale = splat(encoding.scale);
  store_rounded(encoding, static_cast<T*>(out), size, [&](size_t i, size_t count) TENON_INLINED {
    const Vector steps = hn::Div(load_first(in + i, count), scale);
    return hn::IfThenElseZero(hn::Eq(steps, steps), steps);
  });
}

template <class T>
void quantize_each(const Tile& shared) {
  const Tile tile = shared;  // A local copy, which the stores cannot alias.
  const Encoding limits{.low = std::numeric_limits<T>::min(),
                        .high = std::numeric_limits<T>::max()};
  store_rounded(
      limits, static_cast<T*>(tile.out), tile.size, [&](size_t i, size_t count) TENON_INLINED {
        const auto operand = [&](size_t k)
                                 TENON_INLINED { return load_first(tile.at<float>(k, i), count); };
        const Vector steps = hn::Div(operand(0), operand(1));
        return hn::Add(hn::Round(hn::IfThenZeroElse(hn::IsNaN(steps), steps)), operand(2));
      });
}

template <class T>
void dequantize_each(const Tile& shared) {
  const Tile tile = shared;
  for_each_vector(tile.size, [&](size_t i, size_t count) TENON_INLINED {
    const Vector stored = hn::ConvertTo(floats, load_first_ints(tile.at<T>(0, i), count));
    store_first(hn::Mul(hn::Sub(stored, load_first(tile.at<float>(2, i), count)),
                        load_first(tile.at<float>(1, i), count)),
                static_cast<float*>(tile.out) + i, count);
  });
}

// With `HasScalar`, the second operand is one value, which is dequantised only once.
template <class T, bool Multiplies, bool HasScalar>
HWY_NOINLINE void combine_bytes_as(const Tile& shared, const BinaryEncodings& encodings) {
  const Tile tile = shared;  // A local copy, which the stores cannot alias.
  const IntVector zeros[] = {splat_int(encodings.a.zero), splat_int(encodings.b.zero)};
  const Vector scales[] = {splat(encodings.a.scale), splat(encodings.b.scale)};
  const Divisor divisor(encodings.out.scale);
  const auto real = [&](size_t k, size_t i, size_t count) TENON_INLINED {
    return hn::Mul(
        hn::ConvertTo(floats, hn::Sub(load_first_ints(tile.at<T>(k, i), count), zeros[k])),
        scales[k]);
  };
  const Vector scalar = HasScalar ? real(1, 0, lanes) : splat(0);
  store_rounded(encodings.out, static_cast<T*>(tile.out), tile.size,
                [&](size_t i, size_t count) TENON_INLINED {
                  const Vector a = real(0, i, count);
                  const Vector b = HasScalar ? scalar : real(1, i, count);
                  return divisor.divide(Multiplies ? hn::Mul(a, b) : hn::Add(a, b));
                });
}

template <class T, bool Multiplies>
void combine_bytes(const Tile& tile, const BinaryEncodings& encodings) {
  if (tile.masks[1] != SIZE_MAX) {
    combine_bytes_as<T, Multiplies, true>(tile, encodings);
  } else if (tile.masks[0] != SIZE_MAX) {
    combine_bytes_as<T, Multiplies, true>(
        {{tile.in[1], tile.in[0]}, {tile.masks[1], tile.masks[0]}, tile.out, tile.size},
        {encodings.b, encodings.a, encodings.out});
  } else {
    combine_bytes_as<T, Multiplies, false>(tile, encodings);
  }
}
