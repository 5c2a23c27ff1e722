#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Returns why the reduction cannot be described as a ReducedBox, or null.
const char* reduced_box_unsupported_reason(Node node);
/// Returns why a Softmax or its gradient is unsupported, or null.
const char* softmax_unsupported_reason(Node node);

/// A reduction's input, whose shape must be concrete, as [outer, depth, inner]. `depth` is reduced.
struct ReducedBox {
  explicit ReducedBox(Node reduction);

  size_t outer = 0;
  size_t depth = 0;
  size_t inner = 0;
};

}  // namespace tenon::cpu
