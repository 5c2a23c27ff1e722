#pragma once

#include <tenon/train.h>

#include "shapes/input_shapes.hpp"
#include "train/step_graph.hpp"

namespace tenon::core::train {

/// A validated view of the application's batch. Reusing it allocates nothing, except on an error.
class CallerBatch {
 public:
  /// `ports` gives the declared input types, and has one output per target.
  [[nodiscard]] Result<> read(const tenon_batch& given, const Graph& ports, size_t input_count,
                              bool needs_bytes);
  [[nodiscard]] Result<> check_labels(std::span<const TargetInfo> targets) const;

  int64_t samples() const { return types_[0].dims[0]; }
  /// The input types, followed by the target types.
  const std::vector<TensorType>& types() const { return types_; }
  std::span<std::byte> part(size_t tensor, int64_t first_sample, int64_t count) const;

 private:
  Result<> read_tensor(size_t index, const tenon_host_tensor& tensor, const TensorType* declared,
                       bool needs_bytes);

  std::vector<TensorType> types_;
  std::vector<std::span<std::byte>> bytes_;
};

}  // namespace tenon::core::train
