// Float convolutions that run region by region: those with live weights, and transposed ones that
// spreading.hpp does not take.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Why the node is declined, or null. Any number of axes and groups will do.
const char* region_objection(Node node);
Fusions region_fusions(Node node);
Result<Specializer> pack_region_convolution(const Request& request);

}  // namespace tenon::cpu
