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

// A partial vector of channels spills into the next pixel, so it goes first. A last tile may
// overlap those before it.
template <class Dot>
void depthwise(const DepthwiseBlock& shared) {
  const DepthwiseBlock block = shared;  // A local copy, which the stores cannot alias.
  const size_t pixels = block.pixels;
  for (size_t channel = (block.channels + lanes - 1) / lanes * lanes; channel > 0;) {
    channel -= lanes;
    size_t pixel = 0;
    for (; pixels >= 7 && pixel + 4 < pixels; pixel += 7)
      depthwise_tile<Dot, 7>(block, std::min(pixel, pixels - 7), channel);
    for (; pixels >= 4 && pixel + 1 < pixels; pixel += 4)
      depthwise_tile<Dot, 4>(block, std::min(pixel, pixels - 4), channel);
    for (; pixel < pixels; ++pixel) depthwise_tile<Dot, 1>(block, pixel, channel);
  }
}
