// Pooling of up to three spatial axes, first down the columns and then along a row. Both passes
// take pixels and channels as one array, so it suits any number of channels, and large windows.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// For a float pool, or a MaxPool of 8- or 16-bit integers, which it requantises if need be.
/// `is_planar` is for a pattern that starts and ends with a Transpose, since each channel is then
/// an image by itself.
Result<Executable> specialize_separable_pool(const Request& request, const Encoding& output,
                                             bool is_planar);

}  // namespace tenon::cpu
