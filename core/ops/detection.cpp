#include "ops/families.hpp"

namespace tenon::core::ops {

OpSchemas detection() { return {}; }

}  // namespace tenon::core::ops
