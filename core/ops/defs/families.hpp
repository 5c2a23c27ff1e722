// The operator families, one for each file of this folder. catalog.cpp lists them again.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

OpSchemas algebra();
OpSchemas attention();
OpSchemas broadcasting();
OpSchemas control();
OpSchemas convolution();
OpSchemas detection();
OpSchemas gathering();
OpSchemas generators();
OpSchemas gradient_formulas();
OpSchemas gradients();
OpSchemas matrices();
OpSchemas normalization();
OpSchemas pooling();
OpSchemas probabilities();
OpSchemas quantization();
OpSchemas random();
OpSchemas rearranging();
OpSchemas recurrent();
OpSchemas reductions();
OpSchemas resizing();
OpSchemas scattering();
OpSchemas selecting();
OpSchemas signals();
OpSchemas slicing();
OpSchemas training();
OpSchemas unary();
OpSchemas views();
OpSchemas warping();

}  // namespace tenon::core::ops
