// Parses Einsum's `equation` attribute.
#pragma once

#include "ir/tensor_type.hpp"

namespace tenon::core::ops {

/// One label for each axis of a tensor. A letter is its character code. The n axes of an ellipsis
/// are -n to -1, so the ellipses of different operands are right-aligned, as broadcasting needs.
using Labels = std::vector<int64_t>;

struct Equation {
  /// `shapes` holds the shape of each input.
  [[nodiscard]] static Result<Equation> parse(std::string text, const std::vector<Dims>& shapes);

  std::vector<Labels> inputs;
  Labels output;  ///< No label repeats, and each occurs in some input.
};

}  // namespace tenon::core::ops
