// As kernels.cpp, for the kernels that only training needs, other than products.
#include "simd/step_kernels.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "simd/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/step_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "simd/vectors-inl.hpp"

#include "simd/decay-inl.hpp"
#include "simd/window-inl.hpp"

#include "simd/curves-inl.hpp"

#include "simd/descent-inl.hpp"
#include "simd/pool_gradients-inl.hpp"
#include "simd/slopes-inl.hpp"

#include "simd/row_gradients-inl.hpp"

}  // namespace

extern const StepKernels step_kernels;
constinit const StepKernels step_kernels{
    .lanes = lanes,
    .slope = slope::table(),
    .small_max_pool = max_pool_kernels<uint8_t>,
    .large_max_pool = max_pool_kernels<int32_t>,
    .average_pool_gradient = pool_gradient_row<void>,
    .softmax_gradient = softmax_gradient,
    .standardize_gradient = standardize_gradient,
    .cross_entropy = cross_entropy,
    .sum_of_squares = sum_of_squares,
    .sgd = sgd,
    .adam = adam,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
