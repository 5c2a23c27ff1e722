// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/integer/dot_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ukernels/cpu_features.hpp"
#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/integer/dot_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/integer/dots-inl.hpp"
#include "ukernels/tile-inl.hpp"

#include "ukernels/integer/depthwise-inl.hpp"
#include "ukernels/integer/gather-inl.hpp"
#include "ukernels/integer/gemm-inl.hpp"

#include "ukernels/integer/excess-inl.hpp"

template <class Dot>
constexpr DotKernels dot_kernels{
    .terms = Dot::terms,
    .depth_unit = MultipliesMatrices<Dot> ? 2 * Dot::terms : Dot::terms,
    .takes_signed_bytes = has_signed_dots,
    .tile_rows = tile_rows(strip_vectors, Dot::spare),
    .gather = Dot::terms == 4 ? gather_bytes : gather_pairs,
    .multiply = multiply<Dot>,
    .interleave = Dot::terms == 4 ? interleave_bytes : interleave_pairs,
    .depthwise = depthwise<Dot>,
};

}  // namespace

extern const DotKernels& choose_dots([[maybe_unused]] const DotOperands& operands) {
  [[maybe_unused]] const CpuFeatures has =
      operands.may_use_dot_products ? cpu_features() : CpuFeatures();
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  if (HWY_TARGET == HWY_AVX3 ? has.avx512_vnni : has.avx_vnni)
    return operands.are_bytes ? dot_kernels<VnniDot<4>> : dot_kernels<VnniDot<2>>;
  if (operands.are_bytes && operands.have_7_bit_weights()) return dot_kernels<SevenBitDot>;
  static constexpr DotKernels with_excess{.terms = 4,
                                          .depth_unit = 4,
                                          .tile_rows = dot_kernels<SevenBitDot>.tile_rows,
                                          .keeps_excess = true,
                                          .gather = gather_and_cut,
                                          .multiply = multiply_with_excess};
  if (operands.are_bytes && operands.are_inputs_mostly_small) return with_excess;
#elif HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_NEON
  if (operands.are_bytes && has.dotprod)
    return has.i8mm ? dot_kernels<ArmMatrixDot> : dot_kernels<ArmDot>;
#endif
  return dot_kernels<PairDot>;
}

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
