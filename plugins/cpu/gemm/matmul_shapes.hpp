// The geometry of MatMul, Gemm and MatMulInteger, whatever their elements.
#pragma once

#include "base/matrices.hpp"
#include "fusion/pattern.hpp"

namespace tenon::cpu {

/// Why no kernel takes the node's shapes, or null.
const char* matmul_shape_unsupported_reason(Node node);

/// May be open.
int64_t columns_of(Node node);

/// The right-hand operand, whose shape is fixed, where it lies before the fused transposes.
MatrixStack right_matrices(const Pattern& pattern);

/// Of a specialised pattern.
GemmBatch gemm_batch_of(const Pattern& pattern);

}  // namespace tenon::cpu
