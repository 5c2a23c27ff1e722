// Depthwise convolution and pooling on integers, a panel of channels at a time.

// Depthwise convolution of `Pixels` windows. Taps are paired, so that one `dot` handles two.
template <class T, size_t Pixels, bool HasZeros>
HWY_INLINE void weighted_tile(const RowRuns& windows, size_t first, const IntegerPanel& panel,
                              int32_t* out) {
  IntVector sums[Pixels * 2];
  const T* starts[Pixels];
  unrolled<Pixels>([&](size_t p) TENON_INLINED {
    starts[p] = static_cast<const T*>(windows.data) + windows.row_offsets[first + p];
    unrolled<2>([&](size_t v)
                    TENON_INLINED { sums[p * 2 + v] = load_ints(panel.bias + v * lanes); });
  });
  const auto add_taps = [&](size_t tap, size_t partner, Pairs mask) TENON_INLINED {
    Pairs weights[2];
    unrolled<2>([&](size_t v) TENON_INLINED {
      weights[v] =
          hn::And(load_weights<HasZeros>(panel.weights + tap * panel_width, panel.zeros, v), mask);
    });
    unrolled<Pixels>([&](size_t p) TENON_INLINED {
      Pairs x[2];
      load_interleaved(starts[p] + windows.run_offsets[tap],
                       starts[p] + windows.run_offsets[partner], x);
      unrolled<2>([&](size_t v) TENON_INLINED {
        sums[p * 2 + v] = hn::Add(sums[p * 2 + v], dot(x[v], weights[v]));
      });
    });
  };
  size_t tap = 0;
  for (; tap + 1 < windows.run_count; tap += 2) add_taps(tap, tap + 1, splat_int(-1));
  if (tap < windows.run_count) add_taps(tap, tap, splat_int(0xFFFF));
  unrolled<Pixels * 2>([&](size_t i) TENON_INLINED {
    hn::StoreU(sums[i], ints, out + first * panel_width + i * lanes);
  });
}

template <class T, bool HasZeros>
HWY_INLINE void weighted_tiles(const RowRuns windows, const IntegerPanel panel, int32_t* sums) {
  size_t pixel = 0;
  for (; pixel + 4 <= windows.rows; pixel += 4)
    weighted_tile<T, 4, HasZeros>(windows, pixel, panel, sums);
  for (; pixel < windows.rows; ++pixel) weighted_tile<T, 1, HasZeros>(windows, pixel, panel, sums);
}

template <class T>
void weighted_sums(const RowRuns& windows, const IntegerPanel& panel, int32_t* sums) {
  if (panel.zeros) {
    weighted_tiles<T, true>(windows, panel, sums);
  } else {
    weighted_tiles<T, false>(windows, panel, sums);
  }
}

// Each window must have at least one tap.
template <class T, bool TakesMaximum>
void reduce_windows(const RowRuns& windows, const IntegerPanel& panel, int32_t* sums) {
  for (size_t pixel = 0; pixel < windows.rows; ++pixel, sums += panel_width) {
    const T* start = static_cast<const T*>(windows.data) + windows.row_offsets[pixel];
    IntVector results[2];
    unrolled<2>([&](size_t v) TENON_INLINED {
      results[v] = load_ints(start + windows.run_offsets[0] + v * lanes);
    });
    for (size_t tap = 1; tap < windows.run_count; ++tap) {
      unrolled<2>([&](size_t v) TENON_INLINED {
        const IntVector x = load_ints(start + windows.run_offsets[tap] + v * lanes);
        results[v] = TakesMaximum ? hn::Max(results[v], x) : hn::Add(results[v], x);
      });
    }
    unrolled<2>([&](size_t v) TENON_INLINED {
      hn::StoreU(hn::Add(results[v], load_ints(panel.bias + v * lanes)), ints, sums + v * lanes);
    });
  }
}

// The compiler vectorises this loop.
template <class T>
int32_t total(const void* in, size_t size) {
  int32_t sum = 0;
  for (size_t i = 0; i < size; ++i) sum += static_cast<const T*>(in)[i];
  return sum;
}
