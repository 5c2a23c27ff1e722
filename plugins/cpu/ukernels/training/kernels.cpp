// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/training/kernels.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/training/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/conv/window-inl.hpp"
#include "ukernels/exp-inl.hpp"
#include "ukernels/moments-inl.hpp"

#include "ukernels/activations-inl.hpp"

#include "ukernels/training/activation_grad-inl.hpp"
#include "ukernels/training/optimizer-inl.hpp"
#include "ukernels/training/pool_grad-inl.hpp"

#include "ukernels/training/row_grad-inl.hpp"

}  // namespace

extern const TrainingKernels training_kernels;
constinit const TrainingKernels training_kernels{
    .lanes = lanes,
    .activation_gradient = activation_gradient::table(),
    .small_max_pool = max_pool_kernels<uint8_t>,
    .large_max_pool = max_pool_kernels<int32_t>,
    .average_pool_gradient = pool_gradient_row<void>,
    .softmax_gradient = softmax_gradient,
    .layer_norm_gradient = layer_norm_gradient,
    .cross_entropy = cross_entropy,
    .sum_of_squares = sum_of_squares,
    .sgd = sgd,
    .adam = adam,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
