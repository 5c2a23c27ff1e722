#pragma once

#include "fusion/operators.hpp"
#include "ukernels/training/kernels.hpp"

namespace tenon::cpu {

/// For Operator::inplace_input: dX may overwrite dY, which is the last input.
inline Value last_input(Node head, size_t output) {
  return output == 0 ? head.inputs().back() : Value();
}

}  // namespace tenon::cpu
