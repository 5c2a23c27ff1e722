// Sliding windows over channels-last tensors with one or two spatial axes.
#pragma once

#include "ops/operators.hpp"

namespace tenon::opencl {

const char* window_unsupported_reason(Node node);

/// The windows of a specialised convolution or pool, with a fused Pad counted as padding. An image
/// with one axis is one row. TENON_UNSUPPORTED if a coordinate could overflow.
Result<Window> window_of(const Pattern& pattern);

/// Launches a depthwise convolution or a pool. `tensors` are the kernel's.
Status launch_depthwise(Launches& launches, const DepthwiseParams& params,
                        std::vector<TensorRef> tensors);

}  // namespace tenon::opencl
