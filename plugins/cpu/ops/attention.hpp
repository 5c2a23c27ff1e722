// Attention as exporters spell it, in one kernel whose scores never leave the cache.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// For a pattern that has `scores`.
Result<Executable> specialize_attention(const Request& request);

}  // namespace tenon::cpu
