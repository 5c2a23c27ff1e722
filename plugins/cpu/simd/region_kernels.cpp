// As kernels.cpp, for the kernels of region_kernels.hpp.
#include "simd/region_kernels.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "simd/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/region_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "simd/vectors-inl.hpp"

#include "simd/quads-inl.hpp"

#include "simd/results-inl.hpp"
#include "simd/tile-inl.hpp"

#include "simd/depthwise_sums-inl.hpp"
#include "simd/panel_copy-inl.hpp"
#include "simd/region_product-inl.hpp"

}  // namespace

extern const RegionKernels region_kernels;
constinit const RegionKernels region_kernels{
    .product = region_product<false>,
    .depthwise = region_product<true>,
    .depthwise_sums = depthwise_sums,
    .pack = pack_panel,
    .unpack = unpack_panel,
    .add_rows = add_rows,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
