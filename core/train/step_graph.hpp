// Builds the graph of a training step: forward pass, loss, backward pass and optimiser update.
#pragma once

#include "train/trainable_model.hpp"

namespace tenon::core::train {

/// Which parts of a training step a graph contains.
enum class Work {
  evaluate,    ///< Forward pass and loss.
  step,        ///< Everything. The gradients are temporaries in the arena.
  accumulate,  ///< Forward, loss and backward. Adds the gradients to the accumulators.
  update,      ///< Optimiser update from the accumulators.
};

/// Identifies the trainer's buffer that a graph input or output is bound to.
struct Role {
  enum Kind {
    data,  ///< A batch's inputs and then its targets.
    parameter,
    state,  ///< Optimiser state, ordered by parameter.
    accumulator,
    scalar,  ///< Its index is a Scalar.
  };
  Kind kind = data;
  size_t index = 0;

  auto operator<=>(const Role&) const = default;
};

namespace scalar {
enum Scalar : size_t {
  sample_weight,  ///< The factor on each sample's loss.
  learning_rate,
  step_number,  ///< Starts at 1.
  loss,
  scale,    ///< The gradient clipping factor. NaN if the update was skipped.
  correct,  ///< An int64. All the others are float32.
};
}  // namespace scalar

/// How the loss interprets a target tensor.
struct TargetInfo {
  int64_t classes = 0;                 ///< 0 unless the target holds class indices.
  int64_t predictions_per_sample = 0;  ///< 0 unless the loss is cross-entropy.
};

struct StepGraph {
  /// `data` has the static types of a batch's inputs and targets. It is empty for Work::update.
  [[nodiscard]] static Result<StepGraph> create(const TrainableModel& model,
                                                const TrainerOptions& options, Work work,
                                                std::span<const TensorType> data,
                                                const Evaluator& evaluate);

  Graph graph;
  /// An output with the same role as an input overwrites that input.
  std::vector<Role> inputs;
  std::vector<Role> outputs;
  std::vector<TargetInfo> targets;
};

}  // namespace tenon::core::train
