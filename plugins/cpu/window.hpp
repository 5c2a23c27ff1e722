// Sliding windows over channels-last tensors.
#pragma once

#include "operators.hpp"

namespace tenon::cpu {

/// The spatial axes of a specialised convolution or pool, with a fused Pad counted as padding.
std::vector<WindowAxis> window_axes(const Pattern& pattern);

/// Runs a kernel that treats each channel alone over the rows of a one- or two-dimensional image.
/// `weights` is as in WindowRow, or null.
Executable channelwise(const Request& request, void (*kernel)(const WindowRow&),
                       const float* weights);

}  // namespace tenon::cpu
