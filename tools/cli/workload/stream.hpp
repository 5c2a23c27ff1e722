// Under --stream, a file holds one tensor for each step, along a leading axis.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

/// The tensor of one step.
TensorView step_of(const TensorView& steps, size_t step);

/// Collects an output's tensors, step by step.
class Stack {
 public:
  /// Fails unless it is of the same type as the earlier ones.
  Status push(const TensorView& tensor);
  /// There has been a step.
  TensorView view() const { return {format_, dims_, {bytes_.data(), bytes_.size()}}; }

 private:
  const ElementFormat* format_ = nullptr;
  Dims dims_;
  std::vector<char> bytes_;
};

/// Fails for steps that do not start on a byte.
Status check_whole_bytes(const TensorView& step);

}  // namespace tenon::cli
