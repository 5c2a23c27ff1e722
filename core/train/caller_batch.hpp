#pragma once

#include <tenon/train.h>

#include "shapes/input_shapes.hpp"
#include "train/step_graph.hpp"

namespace tenon::core::train {

/// An application's batch, checked. Reading another allocates nothing, unless that fails.
class CallerBatch {
 public:
  /// `ports` has the declared types of the inputs, and an output for each target.
  [[nodiscard]] Result<> read(const tenon_batch& given, const Graph& ports, size_t input_count,
                              bool needs_bytes);
  [[nodiscard]] Result<> check_labels(std::span<const TargetInfo> targets) const;

  int64_t samples() const { return types_[0].dims[0]; }
  /// Those of the inputs, and then those of the targets.
  const std::vector<TensorType>& types() const { return types_; }
  std::span<std::byte> part(size_t tensor, int64_t first_sample, int64_t count) const;

 private:
  Result<> read_tensor(size_t index, const tenon_host_tensor& tensor, const TensorType* declared,
                       bool needs_bytes);

  std::vector<TensorType> types_;
  std::vector<std::span<std::byte>> bytes_;
};

}  // namespace tenon::core::train
