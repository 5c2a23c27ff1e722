// Sliding windows over channels-last tensors with one or two spatial axes.
#pragma once

#include "ops/operators.hpp"

namespace tenon::opencl {

const char* window_unsupported_reason(Node node);

/// The window of a convolution or pool with concrete shapes, including a fused Pad. A 1-D image is
/// treated as one row. Fails with TENON_UNSUPPORTED if a coordinate could overflow an int.
Result<Window> window_of(const Pattern& pattern);

/// Launches a depthwise convolution or a pool. `tensors` are the arguments of depthwise.cl.
Status launch_depthwise(Launches& launches, const DepthwiseParams& params,
                        std::vector<TensorRef> tensors);

}  // namespace tenon::opencl
