// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/transformer/kernels.hpp"

#include <algorithm>
#include <cstring>
#include <numbers>
#include <utility>

#include "ukernels/cpu_features.hpp"
#include "ukernels/kept.hpp"
#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/transformer/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/exp-inl.hpp"
#include "ukernels/halves-inl.hpp"
#include "ukernels/integer/dots-inl.hpp"
#include "ukernels/tile-inl.hpp"
#include "ukernels/transformer/fold_each-inl.hpp"

#include "ukernels/transformer/attention-inl.hpp"
#include "ukernels/transformer/round_blocks-inl.hpp"

#include "ukernels/transformer/block_gemm-inl.hpp"

}  // namespace

extern const TransformerKernels transformer_kernels;
constinit const TransformerKernels transformer_kernels{
    .choose_block_kernels = kept_for(choose_block_kernels, {"MatMulNBits"}),
    .query_block = strip_vectors * lanes,
    .attend_by_keys = kept_for(attend_by_keys, {"Attention"}),
    .attend_by_queries = kept_for(attend_by_queries, {"Attention"}),
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
