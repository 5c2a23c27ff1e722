// Average pooling of integers, a panel of channels at a time.

// Each window must have at least one tap.
template <class T>
void window_sums(const RowRuns& windows, int32_t bias, int32_t* sums) {
  for (size_t pixel = 0; pixel < windows.rows; ++pixel, sums += panel_width) {
    const T* start = static_cast<const T*>(windows.data) + windows.row_offsets[pixel];
    IntVector results[2];
    unrolled<2>([&](size_t v) TENON_INLINED {
      results[v] = load_ints(start + windows.run_offsets[0] + v * lanes);
    });
    for (size_t tap = 1; tap < windows.run_count; ++tap) {
      unrolled<2>([&](size_t v) TENON_INLINED {
        const IntVector x = load_ints(start + windows.run_offsets[tap] + v * lanes);
        results[v] = hn::Add(results[v], x);
      });
    }
    unrolled<2>([&](size_t v) TENON_INLINED {
      hn::StoreU(hn::Add(results[v], splat_int(bias)), ints, sums + v * lanes);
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
