#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Why a pool or its gradient is declined, or null.
const char* pool_unsupported_reason(Node node);

/// A max pool that keeps the place of each maximum for its partner, which then needs no input.
Result<Executable> max_pool_with_argmax(const Request& request);

}  // namespace tenon::cpu
