// Turns a function of scalars, or of vectors, into a TileKernel.

// Even the scalar target has 128-bit vectors for the compiler to use.
constexpr size_t vector_bytes = std::max<size_t>(16, sizeof(Vector));

#ifdef __clang__
#define TENON_VECTORIZED
#else
#define TENON_VECTORIZED _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

template <auto Apply, class Out, class... In, size_t... Input>
HWY_INLINE void map_scalars(const Tile& shared, std::index_sequence<Input...> /*inputs*/) {
  const Tile tile = shared;  // A local copy, which the stores cannot alias.
  // The compiler makes each block one step of vector code, with no loop of its own for a remainder.
  constexpr size_t block = vector_bytes / std::min({sizeof(Out), sizeof(In)...});
  Out* out = static_cast<Out*>(tile.out);
  size_t i = 0;
  for (; i + block <= tile.size; i += block) {
    TENON_VECTORIZED
    for (size_t j = 0; j < block; ++j) out[i + j] = Apply(tile.at<In>(Input, i)[j]...);
  }
  for (; i < tile.size; ++i) {
    out[i] = Apply(*tile.at<In>(Input, i)...);
    asm("");  // Keeps the compiler from vectorising this loop too.
  }
}

template <auto Apply, class Out, class... In>
HWY_INLINE void map_with_types_of(const Tile& tile, Out (* /*apply*/)(In...)) {
  map_scalars<Apply, Out, In...>(tile, std::index_sequence_for<In...>());
}

template <auto Apply>
void map(const Tile& tile) {
  map_with_types_of<Apply>(tile, Apply);
}

// `Apply` takes `Inputs` vectors of floats.
template <auto Apply, size_t Inputs>
void map_vectors(const Tile& shared) {
  const Tile tile = shared;
  for_each_vector(tile.size, [&](size_t i, size_t count) TENON_INLINED {
    Vector in[Inputs];
    unrolled<Inputs>([&](size_t k)
                         TENON_INLINED { in[k] = load_first(tile.at<float>(k, i), count); });
    store_first(Apply(in), static_cast<float*>(tile.out) + i, count);
  });
}

// The same, with the floats widened to doubles.
template <auto Apply, size_t Inputs>
void map_widened(const Tile& shared) {
  const Tile tile = shared;
  for_each_vector(doubles, tile.size, [&](size_t i, size_t count) TENON_INLINED {
    DoubleVector in[Inputs];
    unrolled<Inputs>([&](size_t k)
                         TENON_INLINED { in[k] = load_widened(tile.at<float>(k, i), count); });
    store_narrowed(Apply(in), static_cast<float*>(tile.out) + i, count);
  });
}
