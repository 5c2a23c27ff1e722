// Under --stream, a file holds one tensor for each step, along a leading axis.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

TensorView step_of(const TensorView& steps, size_t step);

/// Stacks an output's tensors along a new leading axis, one for each step.
class Stack {
 public:
  /// Fails unless `tensor` has the same type and shape as the earlier ones.
  Status push(const TensorView& tensor);
  /// Call only after a `push`.
  TensorView view() const { return {format_, dims_, {bytes_.data(), bytes_.size()}}; }

 private:
  const ElementFormat* format_ = nullptr;
  Dims dims_;
  std::vector<char> bytes_;
};

/// Fails if a step is not a whole number of bytes, which can happen with 4-bit types.
Status check_whole_bytes(const TensorView& step);

}  // namespace tenon::cli
