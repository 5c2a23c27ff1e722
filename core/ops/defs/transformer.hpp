// What a transformer has besides its attention, with which these are registered.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

OpSchema rotary_embedding();
OpSchema rms_normalization();

}  // namespace tenon::core::ops
