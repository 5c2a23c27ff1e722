// Loads one float16 for each lane.
HWY_INLINE Vector load_halves(const uint16_t* halves) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 || (HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64)
  return hn::PromoteTo(floats, hn::LoadU(hn::Rebind<hwy::float16_t, Floats>(),
                                         reinterpret_cast<const hwy::float16_t*>(halves)));
#else
  // Highway's emulation does not know infinities. Subnormal halves are normal floats.
  const IntVector bits = load_ints(halves);
  const IntVector magnitude = hn::And(bits, splat_int(0x7FFF));
  const IntVector bias = hn::IfThenElse(hn::Lt(magnitude, splat_int(0x7C00)), splat_int(112 << 23),
                                        splat_int(224 << 23));
  const Vector value =
      hn::IfThenElse(hn::RebindMask(floats, hn::Lt(magnitude, splat_int(0x400))),
                     hn::Mul(hn::ConvertTo(floats, magnitude), splat(0x1p-24F)),
                     hn::BitCast(floats, hn::Add(hn::ShiftLeft<13>(magnitude), bias)));
  return hn::CopySignToAbs(value, hn::BitCast(floats, hn::ShiftLeft<16>(bits)));
#endif
}
