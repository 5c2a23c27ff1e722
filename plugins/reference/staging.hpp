// Running any kernel on operands that it knows nothing of.
#pragma once

#include "ops/kernels.hpp"

namespace tenon::reference {

/// Whether ordinary kernels cannot take the operand as it is: it is quantised, or of four bits.
bool needs_staging(Value value);

/// Shows the kernel quantised operands as float32, and other 4-bit ones as int8. Such inputs are
/// widened into scratch before it runs, and such outputs are narrowed afterwards.
Result<Executable> with_staged_operands(const KernelArgs& args, Specializer specialize);

}  // namespace tenon::reference
