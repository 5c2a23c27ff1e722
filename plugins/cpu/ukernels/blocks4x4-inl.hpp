using Quad = float __attribute__((vector_size(4 * sizeof(float))));

// Transposes a 4x4 block of floats. `from(i)` and `to(i)` return the address of row i.
template <class From, class To>
HWY_INLINE void transpose_quads(const From& from, const To& to) {
  Quad in[4];
  unrolled<4>([&](size_t i) TENON_INLINED { copy_unaligned(&in[i], from(i), sizeof(Quad)); });
  const auto low = [](Quad a, Quad b)
                       TENON_INLINED { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
  const auto high = [](Quad a, Quad b)
                        TENON_INLINED { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
  const Quad mixed[]{low(in[0], in[2]), low(in[1], in[3]), high(in[0], in[2]), high(in[1], in[3])};
  const Quad out[]{low(mixed[0], mixed[1]), high(mixed[0], mixed[1]), low(mixed[2], mixed[3]),
                   high(mixed[2], mixed[3])};
  unrolled<4>([&](size_t i) TENON_INLINED { std::memcpy(to(i), &out[i], sizeof(Quad)); });
}
