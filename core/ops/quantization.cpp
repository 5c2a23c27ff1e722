#include "ops/families.hpp"

namespace tenon::core::ops {

OpSchemas quantization() { return {}; }

}  // namespace tenon::core::ops
