// What the kernels of gradients share.
#pragma once

#include "fusion/operators.hpp"
#include "ukernels/training/kernels.hpp"

namespace tenon::cpu {

/// As an Operator's `donor`: dX may lie over dY.
inline Value last_input(Node head, size_t output) {
  return output == 0 ? head.inputs().back() : Value();
}

}  // namespace tenon::cpu
