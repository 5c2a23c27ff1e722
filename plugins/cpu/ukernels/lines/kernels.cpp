// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/lines/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/lines/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/lanes-inl.hpp"

#include "ukernels/maths-inl.hpp"

#include "ukernels/exp-inl.hpp"

#include "ukernels/lines/reduce-inl.hpp"
#include "ukernels/softmax-inl.hpp"

#include "ukernels/lines/normalize-inl.hpp"
#include "ukernels/lines/scan-inl.hpp"
#include "ukernels/lines/softmax-inl.hpp"

constexpr bool keeps_softmax = is_kept("Softmax") || is_kept("LogSoftmax");
constexpr bool keeps_layer_norm = is_kept("LayerNormalization") || is_kept("RMSNormalization");
constexpr bool keeps_group_norm = is_kept("InstanceNormalization") ||
                                  is_kept("GroupNormalization") ||
                                  is_kept("InstanceNormalization", "ChannelsLast") ||
                                  is_kept("GroupNormalization", "ChannelsLast");

}  // namespace

extern const LineKernels line_kernels;
constinit const LineKernels line_kernels{
    .reduce = reductions(),
    .widening_sums = widening_sums(),
    .find = searches(),
    .scan = scans(),
    .softmax = is_kept("Softmax") ? softmax<false> : nullptr,
    .log_softmax = is_kept("LogSoftmax") ? softmax<true> : nullptr,
    .precise_softmax = keeps_softmax ? precise_softmax : nullptr,
    .moments = keeps_layer_norm || keeps_group_norm ? moments : nullptr,
    .standardize = keeps_layer_norm ? standardize : nullptr,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
