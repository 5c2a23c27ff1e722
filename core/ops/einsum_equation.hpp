// The equation of an Einsum.
#pragma once

#include "ir/tensor_type.hpp"

namespace tenon::core::ops {

/// A name for each axis of a tensor. A letter is its character code, and the axes under an ellipsis
/// count up to -1, so that those of different operands line up at their ends.
using Labels = std::vector<int64_t>;

struct Equation {
  /// `shapes` are the operands'.
  [[nodiscard]] static Result<Equation> parse(std::string text, const std::vector<Dims>& shapes);

  std::vector<Labels> inputs;
  Labels output;  ///< Each once, and each from some input.
};

}  // namespace tenon::core::ops
