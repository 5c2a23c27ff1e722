// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/gemm/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>
#include <utility>

#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/gemm/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/halves-inl.hpp"
#include "ukernels/lanes-inl.hpp"
#include "ukernels/tile-inl.hpp"

#include "ukernels/gemm/dense_products-inl.hpp"
#include "ukernels/gemm/dot_products-inl.hpp"
#include "ukernels/gemm/gemm-inl.hpp"
#include "ukernels/gemm/gemv-inl.hpp"
#include "ukernels/gemm/lane_gemm-inl.hpp"
#include "ukernels/gemm/quantized_panels-inl.hpp"

}  // namespace

extern const GemmKernels gemm_kernels;
constinit const GemmKernels gemm_kernels{
    .tile_rows = tile_rows(strip_vectors),
    .strip_columns = strip_vectors * lanes,
    .gemm = gemm,
    .dot_products = dot_products,
    .lane_gemm = lane_gemm,
    .gemv = gemv,
    .dense_products = dense_product_kernels(),
    .four_bit = quantized_panel_kernels<IntegerWeights<4>>,
    .eight_bit = quantized_panel_kernels<IntegerWeights<8>>,
    .float16 = quantized_panel_kernels<HalfWeights<false>>,
    .bfloat16 = quantized_panel_kernels<HalfWeights<true>>,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
