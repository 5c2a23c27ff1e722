// The operator families, one for each file of this folder. catalog.cpp lists them again.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

OpSchemas broadcasting();
OpSchemas convolution();
OpSchemas gathering();
OpSchemas generators();
OpSchemas matrices();
OpSchemas normalization();
OpSchemas pooling();
OpSchemas rearranging();
OpSchemas reductions();
OpSchemas resizing();
OpSchemas slicing();
OpSchemas unary();
OpSchemas views();

}  // namespace tenon::core::ops
