// Quantised depthwise convolution of one or two spatial axes. For each piece of an output row, the
// taps along the first axis are interleaved into words, so that one dot product takes several.
#pragma once

#include "conv/filter.hpp"
#include "gemm/integer_loops.hpp"
#include "gemm/integer_weights.hpp"

namespace tenon::cpu {

Result<Specializer> pack_integer_depthwise(const Request& request, const Filter& filter,
                                           QuantizedChannels channels, IntegerFormats formats);

}  // namespace tenon::cpu
