// Float convolutions that run region by region: those with live weights, and transposed ones that
// spreading.hpp does not take.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Why the node is declined, or null. Any number of axes and groups will do.
const char* indirect_conv_unsupported_reason(Node node);
Fusions indirect_conv_fusions(Node node);
Result<Specializer> pack_indirect_conv(const Request& request);

}  // namespace tenon::cpu
