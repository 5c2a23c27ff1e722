// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/integer/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ukernels/kept.hpp"
#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/integer/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/integer/requantize-inl.hpp"

#include "ukernels/integer/store_sums-inl.hpp"
#include "ukernels/integer/window-inl.hpp"

#include "ukernels/integer/arithmetic-inl.hpp"

template <class T>
constexpr IntegerReaders readers{window_sums<T>, total<T>};

using TileKernels = Table<Storage, TileKernel>;
constexpr bool keeps_conversions =
    is_kept("Cast") || is_kept("DequantizeLinear") || is_kept("QuantizeLinear");

}  // namespace

const DotKernels& choose_dots(const DotOperands& operands);

extern const IntegerKernels integer_kernels;
constinit const IntegerKernels integer_kernels{
    .choose_dots = choose_dots,
    .readers = {{readers<int8_t>, readers<uint8_t>, readers<int16_t>, readers<uint16_t>}},
    .store_sums = {{store_sums<int8_t>, store_sums<uint8_t>, store_sums<int16_t>,
                    store_sums<uint16_t>, store_sums<int32_t>, store_sums<float>}},
    .dequantize = {{dequantize<int8_t>, dequantize<uint8_t>, dequantize<int16_t>,
                    dequantize<uint16_t>, dequantize<int32_t>}},
    .quantize = {{quantize<int8_t>, quantize<uint8_t>, quantize<int16_t>, quantize<uint16_t>}},
    .dequantize_each = keeps_conversions
                           ? TileKernels{{dequantize_each<int8_t>, dequantize_each<uint8_t>,
                                          dequantize_each<int16_t>, dequantize_each<uint16_t>}}
                           : TileKernels{},
    .quantize_each = keeps_conversions
                         ? TileKernels{{quantize_each<int8_t>, quantize_each<uint8_t>,
                                        quantize_each<int16_t>, quantize_each<uint16_t>}}
                         : TileKernels{},
    .add = {{kept_for(combine_bytes<int8_t, false>, {"Add", "Sub"}),
             kept_for(combine_bytes<uint8_t, false>, {"Add", "Sub"})}},
    .multiply = {{kept_for(combine_bytes<int8_t, true>, {"Mul"}),
                  kept_for(combine_bytes<uint8_t, true>, {"Mul"})}},
    .range = range,
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
