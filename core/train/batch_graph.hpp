// Builds the forward graph for a batch size, whichever batch size the model was saved with.
#pragma once

#include "train/trainable_model.hpp"

namespace tenon::core::train {

/// The batch size that the model's inputs declare, or 1 if it is dynamic.
[[nodiscard]] Result<int64_t> saved_batch_size(const TrainableModel& model);

/// The model's graph for these static input types, after constant folding. The first axis of every
/// input and output is the batch. Fails with TENON_UNSUPPORTED if the model cannot take this batch
/// size.
[[nodiscard]] Result<Graph> graph_for_batch(const TrainableModel& model,
                                            std::span<const TensorType> inputs,
                                            const Evaluator& evaluate);

}  // namespace tenon::core::train
