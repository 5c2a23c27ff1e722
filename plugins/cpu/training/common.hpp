// What the kernels of gradients share.
#pragma once

#include "operators.hpp"
#include "simd/step_kernels.hpp"

namespace tenon::cpu {

/// As an Operator's `donor`: dX may lie over dY.
inline Value last_input(Node head, size_t output) {
  return output == 0 ? head.inputs().back() : Value();
}

/// Gives the index to pass to RunArgs::scratch.
inline Result<size_t> add_backward_scratch(const Request& request, size_t size) {
  return request.args.add_scratch(size, TENON_SPACE_HOST, TENON_LIFETIME_BACKWARD);
}

}  // namespace tenon::cpu
