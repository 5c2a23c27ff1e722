#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Returns why a pool or its gradient is unsupported, or null.
const char* pool_unsupported_reason(Node node);
const char* pool_gradient_unsupported_reason(Node node);

Result<Executable> lp_pool(const Request& request);

/// A MaxPool that saves each argmax for its MaxPoolGradient, which then need not read the input.
Result<Executable> max_pool_with_argmax(const Request& request);

}  // namespace tenon::cpu
