// The checkpoint format, which docs/checkpoints.md describes.
#pragma once

#include "ir/tensor_type.hpp"

namespace tenon::core::train {

/// A parameter, or a part of the optimiser's state for one.
struct CheckpointTensor {
  std::string name;  ///< The parameter's.
  std::string part;  ///< "value", or the optimiser's name for it.
  Dims dims;
  std::span<float> items;
};

/// See tenon_progress.
struct Progress {
  uint64_t epoch = 0;
  uint64_t sample = 0;
  std::string notes;
};

struct Checkpoint {
  uint64_t model_fingerprint = 0;
  std::string optimizer;
  std::vector<CheckpointTensor> tensors;
  uint64_t step_count = 0;
  Progress progress;
};

/// At any moment `path` is whole: the old file or the new one.
[[nodiscard]] Result<> save_checkpoint(const std::string& path, const Checkpoint& checkpoint);

/// Fills in the tensors' items, the step count and the progress. All the rest has to match the
/// file. A failure changes nothing.
[[nodiscard]] Result<> load_checkpoint(const std::string& path, Checkpoint& checkpoint);

}  // namespace tenon::core::train
