#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Fused attention, for a pattern that has `scores`. The scores never leave the cache.
Result<Executable> specialize_attention(const Request& request);

}  // namespace tenon::cpu
