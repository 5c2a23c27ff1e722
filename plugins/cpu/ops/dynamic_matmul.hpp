// MatMul and Gemm whose right-hand operand or bias is known only at each run.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

Result<Executable> specialize_dynamic_matmul(const Request& request);

}  // namespace tenon::cpu
