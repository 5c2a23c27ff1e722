// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/conv/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/conv/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/lanes-inl.hpp"

#include "ukernels/conv/fold-inl.hpp"
#include "ukernels/conv/window-inl.hpp"
#include "ukernels/conv/winograd-inl.hpp"

#include "ukernels/conv/depthwise-inl.hpp"

}  // namespace

extern const ConvKernels conv_kernels;
constinit const ConvKernels conv_kernels{
    .winograd_filter = winograd_filter,
    .winograd_input = winograd_input,
    .winograd_output = winograd_output,
    .depthwise = depthwise,
    .max_pool = window_row<MaxPolicy>,
    .average_pool = window_row<AveragePolicy>,
    .maxima = {fold<int8_t, true>, fold<uint8_t, true>, fold<int16_t, true>, fold<uint16_t, true>,
               nullptr, fold_floats<true>},
    .sums = fold_floats<false>,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
