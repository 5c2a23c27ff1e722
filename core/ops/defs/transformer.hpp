// RotaryEmbedding and RMSNormalization. attention.cpp lists them in its schema table.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

OpSchema rotary_embedding();
OpSchema rms_normalization();

}  // namespace tenon::core::ops
