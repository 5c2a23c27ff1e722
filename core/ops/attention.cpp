#include "ops/families.hpp"

namespace tenon::core::ops {

OpSchemas attention() { return {}; }

}  // namespace tenon::core::ops
