// Depthwise convolution of words, each of which holds several taps of one channel.

template <class Dot, size_t Pixels>
HWY_INLINE void depthwise_tile(const DepthwiseBlock& block, size_t pixel, size_t channel) {
  IntVector sums[Pixels];
  unrolled<Pixels>([&](size_t p) TENON_INLINED { sums[p] = load_ints(block.bias + channel); });
  const int32_t* first = block.words + pixel * block.pixel_stride + channel;
  const int32_t* weights = block.weights + channel;
  for (size_t tap = 0; tap < block.taps; ++tap, weights += block.channels) {
    const IntVector weight = load_ints(weights);
    const int32_t* words = first + block.tap_offsets[tap];
    unrolled<Pixels>([&](size_t p) TENON_INLINED {
      sums[p] = Dot::add(sums[p], load_ints(words + p * block.pixel_stride), weight);
    });
  }
  int32_t* out = block.sums + pixel * block.channels + channel;
  unrolled<Pixels>([&](size_t p)
                       TENON_INLINED { hn::StoreU(sums[p], ints, out + p * block.channels); });
}

// A last tile may overlap those before it.
template <class Dot>
HWY_INLINE void depthwise_tiles(const DepthwiseBlock& block, size_t channel) {
  const size_t pixels = block.pixels;
  size_t pixel = 0;
  for (; pixels >= 7 && pixel + 4 < pixels; pixel += 7)
    depthwise_tile<Dot, 7>(block, std::min(pixel, pixels - 7), channel);
  for (; pixels >= 4 && pixel + 1 < pixels; pixel += 4)
    depthwise_tile<Dot, 4>(block, std::min(pixel, pixels - 4), channel);
  for (; pixel < pixels; ++pixel) depthwise_tile<Dot, 1>(block, pixel, channel);
}

// The words of a 3x3 filter are few enough to stay in registers, so this needs no tiles.
template <class Dot, size_t Taps>
HWY_INLINE void depthwise_in_registers(const DepthwiseBlock& block, size_t channel) {
  const IntVector bias = load_ints(block.bias + channel);
  IntVector weights[Taps];
  size_t offsets[Taps];
  unrolled<Taps>([&](size_t tap) TENON_INLINED {
    weights[tap] = load_ints(block.weights + tap * block.channels + channel);
    offsets[tap] = block.tap_offsets[tap];
  });
  for (size_t row = 0; row < block.rows; ++row) {
    const int32_t* words = block.words + row * block.row_stride + channel;
    int32_t* out = block.sums + row * block.sums_stride + channel;
    for (size_t pixel = 0; pixel < block.pixels; ++pixel) {
      IntVector sum = bias;
      unrolled<Taps>([&](size_t tap) TENON_INLINED {
        sum = Dot::add(sum, load_ints(words + offsets[tap]), weights[tap]);
      });
      hn::StoreU(sum, ints, out);
      words += block.pixel_stride;
      out += block.channels;
    }
  }
}

// A partial vector of channels spills into the next pixel, so it goes first.
template <class Dot>
void depthwise(const DepthwiseBlock& shared) {
  const DepthwiseBlock block = shared;  // A local copy, which the stores cannot alias.
  constexpr size_t usual_taps = 3 * ((3 + Dot::terms - 1) / Dot::terms);
  for (size_t channel = (block.channels + lanes - 1) / lanes * lanes; channel > 0;) {
    channel -= lanes;
    if (block.taps == usual_taps) {
      depthwise_in_registers<Dot, usual_taps>(block, channel);
      continue;
    }
    DepthwiseBlock line = block;
    for (size_t row = 0; row < block.rows; ++row) {
      line.words = block.words + row * block.row_stride;
      line.sums = block.sums + row * block.sums_stride;
      depthwise_tiles<Dot>(line, channel);
    }
  }
}
