// Float convolution as an indirect GEMM over the regions of regions.hpp. It runs Conv with
// non-constant weights, and any ConvTranspose with groups or three spatial axes.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Returns why the node is unsupported, or null. Any number of axes and groups is supported.
const char* indirect_conv_unsupported_reason(Node node);
Fusions indirect_conv_fusions(Node node);
Result<Specializer> pack_indirect_conv(const Request& request);

}  // namespace tenon::cpu
