// MatMul and Gemm whose right-hand operand or bias is not a constant.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

Result<Executable> specialize_dynamic_matmul(const Request& request);

}  // namespace tenon::cpu
