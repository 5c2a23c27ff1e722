#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Why a reduction is no ReducedBox, or null.
const char* reduced_box_unsupported_reason(Node node);
/// Why a softmax or its gradient is declined, or null.
const char* softmax_unsupported_reason(Node node);

/// The input of a specialised reduction, as three axes of which it reduces the middle one.
struct ReducedBox {
  explicit ReducedBox(Node reduction);

  size_t outer = 0;
  size_t depth = 0;
  size_t inner = 0;
};

}  // namespace tenon::cpu
