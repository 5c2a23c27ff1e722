// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/elementwise/kernels.hpp"

#include <tenon/cpp/float16.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

#include "ukernels/cpu_features.hpp"
#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/elementwise/kernels.cpp"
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

#include "ukernels/elementwise/map-inl.hpp"

#include "ukernels/elementwise/casts-inl.hpp"
#include "ukernels/elementwise/copies-inl.hpp"
#include "ukernels/elementwise/functions-inl.hpp"

}  // namespace

extern const ElementwiseKernels elementwise_kernels;
constinit const ElementwiseKernels elementwise_kernels{
    .functions = functions::table(),
    .casts = casts::table(),
    .repeat = repeat,
    .look_up = look_up,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
