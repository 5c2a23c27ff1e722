// Highway compiles this file once for each instruction set, by including it again. The -inl files
// are its parts: they have no guards, and stand inside the namespace of that instruction set.
#include "simd/kernels.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "simd/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {

extern const IntegerKernels integer_kernels;
extern const RegionKernels region_kernels;
extern const StepKernels step_kernels;

namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "simd/vectors-inl.hpp"

#include "simd/decay-inl.hpp"
#include "simd/tile-inl.hpp"

#include "simd/curves-inl.hpp"
#include "simd/gemm-inl.hpp"
#include "simd/narrow-inl.hpp"
#include "simd/reduce-inl.hpp"
#include "simd/row_product-inl.hpp"
#include "simd/unary-inl.hpp"
#include "simd/window-inl.hpp"
#include "simd/winograd-inl.hpp"

#include "simd/binary-inl.hpp"

constexpr SimdKernels kernels{
    .panel_width = panel_width,
    .regions = &region_kernels,
    .gemm = gemm,
    .row_product = row_product,
    .four_bit = narrow_kernels<4>,
    .eight_bit = narrow_kernels<8>,
    .winograd_input = winograd_input,
    .winograd_output = winograd_output,
    .depthwise = window_row<DepthwisePolicy>,
    .max_pool = window_row<MaxPolicy>,
    .average_pool = window_row<AveragePolicy>,
    .unary = unary::table(),
    .binary = binary::table(),
    .reduce = {{reduce<SumPolicy>, reduce<MaximumPolicy>}},
    .softmax = softmax,
    .standardize = standardize,
    .integers = &integer_kernels,
    .steps = &step_kernels,
};

}  // namespace
}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu {

// Highway's own dispatch is one choice for the whole process; here each runtime makes its own.
std::vector<SimdTarget> supported_targets() {
  const std::pair<int64_t, SimdTarget> built[] = {
      {HWY_AVX3, {"avx512", HWY_CHOOSE_AVX3(kernels)}},
      {HWY_AVX2, {"avx2", HWY_CHOOSE_AVX2(kernels)}},
      {HWY_SSE4, {"sse4", HWY_CHOOSE_SSE4(kernels)}},
      {HWY_NEON, {"neon", HWY_CHOOSE_NEON(kernels)}},
  };
  std::vector<SimdTarget> targets;
  for (const auto& [bit, target] : built)
    if (target.kernels && (hwy::SupportedTargets() & bit) != 0) targets.push_back(target);
  targets.push_back({"baseline", &HWY_STATIC_DISPATCH(kernels)});
  return targets;
}

}  // namespace tenon::cpu
#endif
