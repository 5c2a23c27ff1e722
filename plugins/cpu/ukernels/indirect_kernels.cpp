// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/indirect_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/indirect_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/blocks4x4-inl.hpp"

#include "ukernels/epilogue-inl.hpp"
#include "ukernels/tile-inl.hpp"

#include "ukernels/indirect_gemm-inl.hpp"
#include "ukernels/panel_copy-inl.hpp"
#include "ukernels/training/depthwise_grad-inl.hpp"

}  // namespace

extern const IndirectKernels indirect_kernels;
constinit const IndirectKernels indirect_kernels{
    .gemm = indirect_gemm<false>,
    .depthwise = indirect_gemm<true>,
    .depthwise_sums = depthwise_sums,
    .pack = pack_panel,
    .unpack = unpack_panel,
    .add_rows = add_rows,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
