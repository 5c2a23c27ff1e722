#include "ops/families.hpp"

namespace tenon::core::ops {

OpSchemas recurrent() { return {}; }

}  // namespace tenon::core::ops
