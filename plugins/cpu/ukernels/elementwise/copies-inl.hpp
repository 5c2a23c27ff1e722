// Broadcasting, and table look-ups.

template <class T>
HWY_INLINE void repeat_as(const void* in, size_t size, size_t copies, void* out) {
  const hn::ScalableTag<T> tag;
  for (size_t i = 0; i < size; ++i) {
    T item;
    copy_unaligned(&item, static_cast<const T*>(in) + i, sizeof item);
    const auto all = hn::Set(tag, item);
    for (size_t done = 0; done < copies; done += hn::MaxLanes(tag))
      hn::StoreU(all, tag, static_cast<T*>(out) + i * copies + done);
  }
}

void repeat(const void* in, size_t size, size_t element_size, size_t copies, void* out) {
  if (element_size == 1) repeat_as<uint8_t>(in, size, copies, out);
  if (element_size == 2) repeat_as<uint16_t>(in, size, copies, out);
  if (element_size == 4) repeat_as<uint32_t>(in, size, copies, out);
  if (element_size == 8) repeat_as<uint64_t>(in, size, copies, out);
}

// Each of these looks up whole vectors, and returns how many bytes it has done.
#if HWY_TARGET == HWY_AVX3
__attribute__((target("avx512vbmi," HWY_TARGET_STR))) size_t look_up_with_vbmi(const uint8_t* in,
                                                                               const uint8_t* table,
                                                                               uint8_t* out,
                                                                               size_t size) {
  const __m512i first = _mm512_loadu_si512(table);
  const __m512i second = _mm512_loadu_si512(table + 64);
  const __m512i third = _mm512_loadu_si512(table + 128);
  const __m512i fourth = _mm512_loadu_si512(table + 192);
  size_t i = 0;
  for (; i + 64 <= size; i += 64) {
    const __m512i x = _mm512_loadu_si512(in + i);
    _mm512_storeu_si512(
        out + i,
        _mm512_mask_blend_epi8(_mm512_movepi8_mask(x), _mm512_permutex2var_epi8(first, x, second),
                               _mm512_permutex2var_epi8(third, x, fourth)));
  }
  return i;
}
#endif

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
// Looks the low four bits up in each sixteenth of the table. The other bits choose among the
// results.
template <size_t Parts, class Bytes>
HWY_INLINE Bytes look_up_in_parts(const uint8_t* table, Bytes x) {
  const hn::DFromV<Bytes> tag;
  if constexpr (Parts == 1) {
    return hn::TableLookupBytes(hn::LoadDup128(tag, table), hn::And(x, hn::Set(tag, 15)));
  } else {
    return hn::IfThenElse(hn::TestBit(x, hn::Set(tag, Parts * 8)),
                          look_up_in_parts<Parts / 2>(table + Parts * 8, x),
                          look_up_in_parts<Parts / 2>(table, x));
  }
}

HWY_INLINE size_t look_up_vectors(const uint8_t* in, const uint8_t* table, uint8_t* out,
                                  size_t size) {
#if HWY_TARGET == HWY_AVX3
  if (cpu_features().avx512_vbmi) return look_up_with_vbmi(in, table, out, size);
#endif
  const hn::ScalableTag<uint8_t> tag;
  size_t i = 0;
  for (; i + hn::MaxLanes(tag) <= size; i += hn::MaxLanes(tag))
    hn::StoreU(look_up_in_parts<16>(table, hn::LoadU(tag, in + i)), tag, out + i);
  return i;
}
#elif HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64
HWY_INLINE size_t look_up_vectors(const uint8_t* in, const uint8_t* table, uint8_t* out,
                                  size_t size) {
  const uint8x16x4_t quarters[] = {vld1q_u8_x4(table), vld1q_u8_x4(table + 64),
                                   vld1q_u8_x4(table + 128), vld1q_u8_x4(table + 192)};
  size_t i = 0;
  for (; i + 16 <= size; i += 16) {
    const uint8x16_t x = vld1q_u8(in + i);
    uint8x16_t y = vqtbl4q_u8(quarters[0], x);
    for (size_t q = 1; q < 4; ++q) y = vqtbx4q_u8(y, quarters[q], vsubq_u8(x, vdupq_n_u8(64 * q)));
    vst1q_u8(out + i, y);
  }
  return i;
}
#else
HWY_INLINE size_t look_up_vectors(const uint8_t*, const uint8_t*, uint8_t*, size_t) { return 0; }
#endif

void look_up(const uint8_t* in, const uint8_t* table, uint8_t* out, size_t size) {
  for (size_t i = look_up_vectors(in, table, out, size); i < size; ++i) {
    out[i] = table[in[i]];
    asm("");  // The compiler's vector code for this is slower.
  }
}
