// Scan, as a Loop that picks its elements by the iteration's number.
#pragma once

#include "ops/lowering.hpp"

namespace tenon::onnx {

Result<Operands> lower_scan(LoweringContext& context, Typing typing);

}  // namespace tenon::onnx
