#include "ops/families.hpp"

namespace tenon::core::ops {

OpSchemas control() { return {}; }

}  // namespace tenon::core::ops
