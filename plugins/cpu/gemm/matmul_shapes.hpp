// The operand layouts of MatMul, Gemm and MatMulInteger, for any element type.
#pragma once

#include "base/matrices.hpp"
#include "fusion/pattern.hpp"

namespace tenon::cpu {

/// Returns why no kernel supports the node's shapes, or null.
const char* matmul_shape_unsupported_reason(Node node);

/// The N dimension. It is TENON_OPEN_DIM if it is dynamic.
int64_t columns_of(Node node);

/// The layout of the right-hand operand, with fused Transposes as strides. Needs a static shape.
MatrixStack right_matrices(const Pattern& pattern);

/// The pattern must have concrete shapes.
GemmBatch gemm_batch_of(const Pattern& pattern);

}  // namespace tenon::cpu
