// Highway compiles this file once per instruction set, by re-including it. The -inl headers have no
// include guards because they are included inside each instruction set's namespace.
#include "ukernels/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

#include "ukernels/cpu_features.hpp"
#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {

extern const ElementwiseKernels elementwise_kernels;
extern const LineKernels line_kernels;
extern const GemmKernels gemm_kernels;
extern const ConvKernels conv_kernels;
extern const IntegerKernels integer_kernels;
extern const IndirectKernels indirect_kernels;
extern const IndexingKernels indexing_kernels;
extern const SequenceKernels sequence_kernels;
extern const TrainingKernels training_kernels;
extern const TransformerKernels transformer_kernels;

namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/exp-inl.hpp"
#include "ukernels/lanes-inl.hpp"
#include "ukernels/moments-inl.hpp"

#include "ukernels/activations-inl.hpp"
#include "ukernels/maths-inl.hpp"
#include "ukernels/softmax-inl.hpp"
#include "ukernels/transpose-inl.hpp"

#include "ukernels/attention-inl.hpp"
#include "ukernels/binary-inl.hpp"
#include "ukernels/unary-inl.hpp"

// The operators that need `training_kernels`, which a build without any of them leaves out.
constexpr std::string_view training_operators[] = {
    "AdamStep",      "AveragePoolGradient", "MaxPoolGradient",
    "ClipGradient",  "CrossEntropy",        "GeluGradient",
    "GradientScale", "HardSwishGradient",   "LayerNormalizationGradient",
    "SgdStep",       "SigmoidGradient",     "SoftmaxGradient",
    "SwishGradient", "TanhGradient"};
constexpr bool keeps_training =
    std::ranges::any_of(training_operators, [](std::string_view op) { return is_kept(op); });

constexpr SimdKernels kernels{
    .panel_width = panel_width,
    .products = &gemm_kernels,
    .conv = &conv_kernels,
    .indirect = &indirect_kernels,
    .indexing = &indexing_kernels,
    .sequences = &sequence_kernels,
    .unary = unary::table(),
    .binary = binary::table(),
    .elementwise = &elementwise_kernels,
    .lines = &line_kernels,
    .magnitudes = magnitudes,
    .exp_scores = exp_scores,
    .transpose = transpose,
    .integers = &integer_kernels,
    .training = keeps_training ? &training_kernels : nullptr,
    .transformer = &transformer_kernels,
};

}  // namespace
}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu {

namespace {

bool can_run(int64_t target) {
#if HWY_ARCH_X86
  const CpuFeatures& has = cpu_features();
  return target == HWY_AVX3 ? has.avx512 : target == HWY_AVX2 ? has.avx2 : has.sse4;
#else
  return target == HWY_STATIC_TARGET;
#endif
}

}  // namespace

// Highway's own dispatch is global to the process. This list lets each runtime choose for itself.
std::vector<SimdTarget> supported_targets() {
  const std::pair<int64_t, SimdTarget> built[] = {
      {HWY_AVX3, {"avx512", HWY_CHOOSE_AVX3(kernels)}},
      {HWY_AVX2, {"avx2", HWY_CHOOSE_AVX2(kernels)}},
      {HWY_SSE4, {"sse4", HWY_CHOOSE_SSE4(kernels)}},
      {HWY_NEON, {"neon", HWY_CHOOSE_NEON(kernels)}},
  };
  std::vector<SimdTarget> targets;
  for (const auto& [bit, target] : built)
    if (target.kernels && can_run(bit)) targets.push_back(target);
  targets.push_back({"baseline", &HWY_STATIC_DISPATCH(kernels)});
  return targets;
}

}  // namespace tenon::cpu
#endif
