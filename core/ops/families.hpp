// The operator families, one for each file of this folder. catalog.cpp lists them again.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

OpSchemas views();

}  // namespace tenon::core::ops
