// The forward graph for a number of samples, whatever number the model was saved for.
#pragma once

#include "train/trainable_model.hpp"

namespace tenon::core::train {

/// The batch size that the model's inputs declare, or 1 if they leave it open.
[[nodiscard]] Result<int64_t> saved_batch_size(const TrainableModel& model);

/// The model's graph, folded, for inputs of these fixed types. The first axis of each output counts
/// samples, as that of each input does. TENON_UNSUPPORTED says why the model takes no such number.
[[nodiscard]] Result<Graph> graph_for_batch(const TrainableModel& model,
                                            std::span<const TensorType> inputs,
                                            const Evaluator& evaluate);

}  // namespace tenon::core::train
